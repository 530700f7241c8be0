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

// Its owner, after the Deployment that owns that.
std::vector<model::ObjectKey> OwnersOf(const model::Meta& child, const model::Cluster& cluster) {
  const std::optional<model::ObjectKey> owner = cluster.OwnerOf(child);
  if (!owner) return {};
  const std::optional<model::ObjectKey> top = cluster.OwnerOf(*cluster.FindMeta(*owner));
  if (top && top->kind == Kind::kDeployment) return {*top, *owner};
  return {*owner};
}

// What `kubectl get` prints under READY; empty if the workload has no such count.
std::string ReadyCountOf(const model::ObjectKey& key, const model::Cluster& cluster) {
  const auto shows = [](const auto* workload, int32_t wanted) {
    return fmt::format("shows {}/{}", workload->status.ready, wanted);
  };
  const auto of_replicas = [&](const auto* workload) {
    return shows(workload, workload->replicas);
  };
  switch (key.kind) {
    case Kind::kDeployment:
      return of_replicas(cluster.Find<model::Deployment>(key.ns, key.name));
    case Kind::kReplicaSet:
      return of_replicas(cluster.Find<model::ReplicaSet>(key.ns, key.name));
    case Kind::kReplicationController:
      return of_replicas(cluster.Find<model::ReplicationController>(key.ns, key.name));
    case Kind::kStatefulSet:
      return of_replicas(cluster.Find<model::StatefulSet>(key.ns, key.name));
    case Kind::kDaemonSet: {
      const auto* set = cluster.Find<model::DaemonSet>(key.ns, key.name);
      return shows(set, set->status.desired);
    }
    case Kind::kJob: {
      const std::optional<int32_t> ready = cluster.Find<model::Job>(key.ns, key.name)->status.ready;
      return ready ? fmt::format("counts {} ready", *ready) : "";
    }
    default:
      return "";
  }
}

void AddDependents(std::vector<Affected>& affected, const model::Pod& pod,
                   const model::Cluster& cluster) {
  for (const model::ObjectKey& owner : OwnersOf(pod.meta, cluster)) {
    std::string count = ReadyCountOf(owner, cluster);
    if (!count.empty())
      affected.push_back({{owner, cluster.FindMeta(owner)->uid}, std::move(count)});
  }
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
    if (const auto owner = cluster.OwnerOf(*meta); owner && owner->kind == Kind::kDeployment) {
      affected.push_back({{*owner, meta->owner.uid}, "takes its counts from it"});
    }
    for (const model::HorizontalPodAutoscaler* autoscaler : cluster.AutoscalersOf(*meta)) {
      if (autoscaler->target.known_kind() == key.kind) {
        AddAffected(affected, *autoscaler, "scales it");
      }
    }
  }
  return affected;
}

}  // namespace truestatus::verify
