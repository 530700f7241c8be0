#include "verify/affects.h"

#include <fmt/core.h>

#include <algorithm>

#include "verify/chain.h"

namespace truestatus::verify {
namespace {

using model::Kind;

template <typename T>
void AddAffected(std::vector<Affected>& affected, const T& object, std::string effect) {
  affected.push_back({{model::KeyOf(object), object.meta.uid}, std::move(effect)});
}

// With what `kubectl get` prints under READY.
template <typename T, typename Wanted>
void AddIfOwner(std::vector<Affected>& affected, const model::Meta& child,
                const model::Cluster& cluster, Wanted wanted) {
  const T* owner = cluster.Find<T>(child.ns, child.owner.name);
  if (owner == nullptr || owner->meta.uid != child.owner.uid) return;
  AddAffected(affected, *owner, fmt::format("shows {}/{}", owner->status.ready, wanted(*owner)));
}

void AddOwners(std::vector<Affected>& affected, const model::Meta& child,
               const model::Cluster& cluster) {
  const auto replicas = [](const auto& workload) { return workload.replicas; };
  if (const auto* set = cluster.Find<model::ReplicaSet>(child.ns, child.owner.name);
      set != nullptr && set->meta.uid == child.owner.uid) {
    AddIfOwner<model::Deployment>(affected, set->meta, cluster, replicas);
  }
  AddIfOwner<model::Deployment>(affected, child, cluster, replicas);
  AddIfOwner<model::ReplicaSet>(affected, child, cluster, replicas);
  AddIfOwner<model::ReplicationController>(affected, child, cluster, replicas);
  AddIfOwner<model::StatefulSet>(affected, child, cluster, replicas);
  AddIfOwner<model::DaemonSet>(affected, child, cluster,
                               [](const model::DaemonSet& set) { return set.status.desired; });
  if (const auto* job = cluster.Find<model::Job>(child.ns, child.owner.name);
      job != nullptr && job->meta.uid == child.owner.uid && job->status.ready) {
    AddAffected(affected, *job, fmt::format("counts {} ready", *job->status.ready));
  }
}

void AddDependents(std::vector<Affected>& affected, const model::Pod& pod,
                   const model::Cluster& cluster) {
  AddOwners(affected, pod.meta, cluster);
  const auto owners = std::ssize(affected);
  const bool ready = pod.ready.holds();
  for (const model::Service* service : cluster.ServicesSelecting(pod)) {
    if (service->publish_not_ready || service->external_name || pod.meta.deleting()) continue;
    AddAffected(affected, *service, ready ? "may send it traffic" : "sends it no traffic");
  }
  for (const model::PodDisruptionBudget* budget : cluster.BudgetsSelecting(pod)) {
    if (pod.meta.deleting()) continue;
    AddAffected(affected, *budget, ready ? "counts it as healthy" : "does not count it as healthy");
  }
  std::sort(
      affected.begin() + owners, affected.end(),
      [](const Affected& one, const Affected& other) { return one.object.key < other.object.key; });
}

// Nothing above a pod reads more of its status than Ready and whether it has ended.
bool MisleadsOthers(const Finding& finding) {
  return std::ranges::any_of(finding.fields, [](const Field& field) {
    return field.path == "status.conditions[Ready].status" || field.path == "status.phase" ||
           field.path.starts_with("status.containerStatuses");
  });
}

}  // namespace

std::vector<Affected> FindAffected(const Finding& finding, const Circumstances& circumstances) {
  const model::Cluster& cluster = circumstances.cluster;
  const model::ObjectKey& key = finding.object.key;
  const model::Meta* meta = cluster.FindMeta(key);
  std::vector<Affected> affected;
  if (key.kind == Kind::kEndpoints || key.kind == Kind::kEndpointSlice) {
    if (const auto* service = cluster.Find<model::Service>(key.ns, UnitOf(cluster, key).name)) {
      AddAffected(affected, *service, "has the wrong backends");
    }
  } else if (key.kind == Kind::kPod) {
    if (MisleadsOthers(finding)) {
      AddDependents(affected, *cluster.Find<model::Pod>(key.ns, key.name), cluster);
    }
  } else if (meta != nullptr) {
    AddOwners(affected, *meta, cluster);
    for (Affected& owner : affected) owner.effect = "takes its counts from it";
    for (const model::HorizontalPodAutoscaler* autoscaler : cluster.AutoscalersOf(*meta)) {
      if (autoscaler->target.known_kind() == key.kind) {
        AddAffected(affected, *autoscaler, "scales it");
      }
    }
  }
  return affected;
}

}  // namespace truestatus::verify
