#include <algorithm>

#include "status/pod.h"
#include "verify/backends.h"
#include "verify/chain.h"
#include "verify/circumstances.h"

// From an object to what rests on it.
namespace truestatus::verify {
namespace {

using model::Kind;
using model::ObjectKey;

class Dependents {
 public:
  explicit Dependents(const model::Cluster& cluster) : cluster_(cluster) {}

  void OfObject(const ObjectKey& key, const model::Meta& meta) {
    switch (key.kind) {
      case Kind::kPod:
        return OfPod(*cluster_.Find<model::Pod>(key.ns, key.name));
      case Kind::kNode:
        AddAll(cluster_.All<model::DaemonSet>());
        return OfNodeHealth(key.name);
      case Kind::kLease:
        return OfLease(key);
      case Kind::kNamespace:
        return OfNamespace(key.name);
      case Kind::kReplicaSet:
      case Kind::kReplicationController:
      case Kind::kDeployment:
      case Kind::kStatefulSet:
        return OfScalable(meta);
      case Kind::kControllerRevision:
        return AddOwners(meta);
      default:
        return;
    }
  }

  std::vector<ObjectKey> units;

 private:
  template <typename Objects>
  void AddAll(const Objects& objects) {
    for (const auto* object : objects) units.push_back(model::KeyOf(*object));
  }

  // Its owner, and above a ReplicaSet the Deployment too.
  void AddOwners(const model::Meta& child) {
    const std::optional<Kind> kind = child.owner.known_kind();
    if (!kind || !model::Info(*kind).namespaced) return;
    units.push_back({*kind, child.ns, child.owner.name});
    if (kind != Kind::kReplicaSet) return;
    if (const model::Meta* set = cluster_.FindMeta(units.back())) {
      if (set->owner) units.push_back({Kind::kDeployment, child.ns, set->owner.name});
    } else {
      const std::string_view name = child.owner.name.view();
      units.push_back(
          {Kind::kDeployment, child.ns, model::Symbol(name.substr(0, name.rfind('-')))});
    }
  }

  void OfPod(const model::Pod& pod) {
    AddOwners(pod.meta);
    AddAll(cluster_.ServicesSelecting(pod));
    AddAll(cluster_.BudgetsSelecting(pod));
    // A Service that has lost its selector may have left slices behind.
    for (const model::Service* service : cluster_.SelectorlessServicesIn(pod.meta.ns)) {
      const auto slices = cluster_.SlicesOf(pod.meta.ns, service->meta.name);
      if (std::ranges::any_of(slices, IsControllersSlice)) units.push_back(model::KeyOf(*service));
    }
  }

  void OfNodeHealth(const model::Symbol& node) {
    units.push_back({Kind::kNode, {}, node});
    for (const model::Pod* pod : cluster_.PodsOn(node)) {
      units.push_back(model::KeyOf(*pod));
      OfPod(*pod);
    }
  }

  void OfNamespace(const model::Symbol& ns) {
    for (const model::DaemonSet* set : cluster_.All<model::DaemonSet>()) {
      if (set->meta.ns == ns) units.push_back(model::KeyOf(*set));
    }
  }

  void OfLease(const ObjectKey& lease) {
    if (lease.ns == model::kNodeLeaseNamespace) OfNodeHealth(lease.name);
    if (lease != ControllerManagerLease()) return;
    const std::vector<ObjectKey> all = UnitsIn(cluster_, {});
    units.insert(units.end(), all.begin(), all.end());
  }

  // A budget rests on the size of its pods' owners.
  void OfScalable(const model::Meta& workload) {
    AddOwners(workload);
    AddAll(cluster_.AutoscalersOf(workload));
    if (cluster_.Count(Kind::kPodDisruptionBudget) == 0) return;
    AddBudgetsOfPods(workload);
    for (const model::ReplicaSet* set : cluster_.ReplicaSetsOwnedBy(workload)) {
      AddBudgetsOfPods(set->meta);
    }
  }

  void AddBudgetsOfPods(const model::Meta& owner) {
    const model::Labels* previous = nullptr;
    for (const model::Pod* pod : cluster_.PodsOwnedBy(owner)) {
      if (previous == nullptr || *previous != pod->meta.labels) {
        AddAll(cluster_.BudgetsSelecting(*pod));
      }
      previous = &pod->meta.labels;
    }
  }

  const model::Cluster& cluster_;
};

bool IsMereHeartbeat(const model::Cluster& cluster, const model::Node& node) {
  const model::Node* before = cluster.FindNode(node.meta.name);
  if (before == nullptr) return false;
  const model::Stamp due = status::HeartbeatDue(*before, cluster);
  return before->meta.labels == node.meta.labels && before->taints == node.taints &&
         before->ready.status == node.ready.status && before->ready.since == node.ready.since &&
         (!due || node.ready.updated < due);
}

bool IsMereHeartbeat(const model::Cluster& cluster, const model::Lease& lease) {
  const auto* before = cluster.Find<model::Lease>(lease.meta.ns, lease.meta.name);
  return before != nullptr && before->holder == lease.holder &&
         before->acquired == lease.acquired && before->renewed <= lease.renewed &&
         lease.renewed < before->renewed.After(before->duration);
}

}  // namespace

std::vector<ObjectKey> UnitsRestingOn(const model::Cluster& cluster, const ObjectKey& object) {
  Dependents dependents(cluster);
  if (model::Info(object.kind).judged) dependents.units.push_back(UnitOf(cluster, object));
  if (const model::Meta* meta = cluster.FindMeta(object)) dependents.OfObject(object, *meta);
  return std::move(dependents.units);
}

bool ConcernsOthers(const model::Cluster& cluster, const model::Object& object) {
  if (const auto* node = std::get_if<model::Node>(&object)) return !IsMereHeartbeat(cluster, *node);
  if (const auto* lease = std::get_if<model::Lease>(&object)) {
    return !IsMereHeartbeat(cluster, *lease);
  }
  return true;
}

}  // namespace truestatus::verify
