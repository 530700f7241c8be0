#include <algorithm>
#include <array>
#include <unordered_set>

#include "status/budget.h"
#include "verify/chain.h"
#include "verify/circumstances.h"

// From an object to what lies below it.
namespace truestatus::verify {
namespace {

using model::Kind;
using model::ObjectKey;

template <typename Objects>
void AddKeys(std::vector<ObjectKey>& keys, const Objects& objects) {
  for (const auto* object : objects) keys.push_back(model::KeyOf(*object));
}

template <typename T>
void AddSelectedPods(std::vector<ObjectKey>& keys, const model::Cluster& cluster,
                     const ObjectKey& unit) {
  if (const T* object = cluster.Find<T>(unit.ns, unit.name)) {
    AddKeys(keys, cluster.PodsMatching(unit.ns, object->selector));
  }
}

// The units one hop below this one.
std::vector<ObjectKey> ChildrenOf(const model::Cluster& cluster, const ObjectKey& unit) {
  std::vector<ObjectKey> children;
  const model::Meta* meta = cluster.FindMeta(unit);
  if (meta == nullptr || unit.kind == Kind::kPod) return children;
  AddKeys(children, cluster.ReplicaSetsOwnedBy(*meta));
  if (unit.kind == Kind::kNode) {
    AddKeys(children, cluster.PodsOn(unit.name));
  } else if (unit.kind == Kind::kService) {
    AddSelectedPods<model::Service>(children, cluster, unit);
  } else if (unit.kind == Kind::kPodDisruptionBudget) {
    AddSelectedPods<model::PodDisruptionBudget>(children, cluster, unit);
  } else if (unit.kind == Kind::kDeployment && children.empty()) {
    AddSelectedPods<model::Deployment>(children, cluster, unit);
  } else if (unit.kind == Kind::kHorizontalPodAutoscaler) {
    const auto& target = cluster.Find<model::HorizontalPodAutoscaler>(unit.ns, unit.name)->target;
    if (const auto kind = target.known_kind()) children.push_back({*kind, unit.ns, target.name});
  } else {
    AddKeys(children, cluster.PodsOwnedBy(*meta));
  }
  return children;
}

// The unit and all below it, each once.
void Descend(const model::Cluster& cluster, const ObjectKey& unit,
             std::unordered_set<ObjectKey>& reached) {
  std::vector<ObjectKey> pending{unit};
  while (!pending.empty()) {
    const ObjectKey next = std::move(pending.back());
    pending.pop_back();
    if (!reached.insert(next).second) continue;
    std::ranges::move(ChildrenOf(cluster, next), std::back_inserter(pending));
  }
}

void AddNodeAndLease(std::vector<ObjectKey>& keys, const model::Symbol& node) {
  if (node.empty()) return;
  keys.push_back({Kind::kNode, {}, node});
  keys.push_back({Kind::kLease, model::Symbol(model::kNodeLeaseNamespace), node});
}

void AddBackendFacts(std::vector<ObjectKey>& keys, const model::Cluster& cluster,
                     const ObjectKey& service) {
  const auto add_listed_pods = [&](const model::BackendGroup& group) {
    for (const model::Backend& backend : group.backends) {
      if (!backend.pod_name.empty()) keys.push_back({Kind::kPod, service.ns, backend.pod_name});
    }
  };
  keys.push_back({Kind::kEndpoints, service.ns, service.name});
  if (const auto* endpoints = cluster.Find<model::Endpoints>(service.ns, service.name)) {
    std::ranges::for_each(endpoints->subsets, add_listed_pods);
  }
  for (const model::EndpointSlice* slice : cluster.SlicesOf(service.ns, service.name)) {
    keys.push_back(model::KeyOf(*slice));
    add_listed_pods(slice->group);
  }
}

// What a unit's verdict rests on, though it is no hop below.
std::vector<ObjectKey> SideFacts(const model::Cluster& cluster, const ObjectKey& unit) {
  std::vector<ObjectKey> keys{ControllerManagerLease()};
  if (const model::Meta* meta = cluster.FindMeta(unit)) {
    AddKeys(keys, cluster.RevisionsOwnedBy(*meta));
  }
  if (unit.kind == Kind::kNode) AddNodeAndLease(keys, unit.name);
  if (unit.kind == Kind::kDaemonSet) {
    AddKeys(keys, cluster.All<model::Node>());
    keys.push_back({Kind::kNamespace, {}, unit.ns});
  }
  if (unit.kind == Kind::kService) AddBackendFacts(keys, cluster, unit);
  if (const auto* pod = cluster.Find<model::Pod>(unit.ns, unit.name);
      pod != nullptr && unit.kind == Kind::kPod) {
    AddNodeAndLease(keys, pod->node);
  }
  if (const auto* budget = cluster.Find<model::PodDisruptionBudget>(unit.ns, unit.name);
      budget != nullptr && unit.kind == Kind::kPodDisruptionBudget) {
    std::ranges::move(status::RecountBudget(*budget, {cluster, Time{}}).scaled_by,
                      std::back_inserter(keys));
  }
  return keys;
}

template <Kind... Kinds>
std::span<const Kind> KindList() {
  static constexpr std::array<Kind, sizeof...(Kinds)> kList{Kinds...};
  return kList;
}

}  // namespace

ObjectKey UnitOf(const model::Cluster& cluster, const ObjectKey& object) {
  if (object.kind == Kind::kEndpoints) return {Kind::kService, object.ns, object.name};
  const auto* slice = object.kind == Kind::kEndpointSlice
                          ? cluster.Find<model::EndpointSlice>(object.ns, object.name)
                          : nullptr;
  if (slice == nullptr) return object;
  return {Kind::kService, object.ns, model::Symbol(slice->service_name())};
}

void ForEachUnitIn(const model::Cluster& cluster, const Scope& scope,
                   const std::function<void(const ObjectKey&)>& visit) {
  // What lies below an object is in its namespace, so with no narrower choice it is picked anyway.
  const bool picks_all = scope.targets.empty() && !scope.selector;
  std::unordered_set<ObjectKey> reached;
  for (const model::KindInfo& info : model::AllKinds()) {
    const bool shares_unit = info.kind == Kind::kService || info.kind == Kind::kEndpoints ||
                             info.kind == Kind::kEndpointSlice;
    cluster.ForEachMeta(info.kind, [&](const model::Meta& meta) {
      if (!scope.Picks(info.kind, meta)) return;
      ObjectKey unit = UnitOf(cluster, {info.kind, meta.ns, meta.name});
      if (!picks_all) {
        Descend(cluster, unit, reached);
      } else if (shares_unit) {
        reached.insert(std::move(unit));
      } else {
        visit(unit);
      }
    });
  }
  for (const auto& [key, pod] : cluster.phantom_pods) {
    const model::Meta* const namesake = cluster.FindMeta(key);
    const bool visited = picks_all && namesake != nullptr;
    const bool on_picked_node = reached.contains({Kind::kNode, {}, pod.node});
    if (!visited && (on_picked_node || scope.Picks(Kind::kPod, pod.meta))) reached.insert(key);
  }
  std::ranges::for_each(reached, visit);
}

std::vector<ObjectKey> UnitsIn(const model::Cluster& cluster, const Scope& scope) {
  std::vector<ObjectKey> units;
  ForEachUnitIn(cluster, scope, [&](const ObjectKey& unit) { units.push_back(unit); });
  return units;
}

std::vector<ObjectKey> FactsBehind(const model::Cluster& cluster, const ObjectKey& unit) {
  std::unordered_set<ObjectKey> facts;
  if (unit.kind == Kind::kHorizontalPodAutoscaler) {
    for (const ObjectKey& target : ChildrenOf(cluster, unit)) facts.insert(target);
  } else if (unit.kind != Kind::kNode) {
    Descend(cluster, unit, facts);
  }
  facts.insert(unit);
  for (const ObjectKey& key : SideFacts(cluster, unit)) facts.insert(key);
  return {facts.begin(), facts.end()};
}

std::span<const Kind> KindsFeeding(Kind kind) {
  using enum Kind;
  switch (kind) {
    case kNode:
      return KindList<kNode, kLease>();
    case kPod:
      return KindList<kPod, kNode>();
    case kReplicaSet:
      return KindList<kReplicaSet, kPod>();
    case kReplicationController:
      return KindList<kReplicationController, kPod>();
    case kDeployment:
      return KindList<kDeployment, kReplicaSet>();
    case kDaemonSet:
      return KindList<kDaemonSet, kPod, kNode, kControllerRevision>();
    case kStatefulSet:
      return KindList<kStatefulSet, kPod, kControllerRevision>();
    case kJob:
      return KindList<kJob, kPod>();
    case kPodDisruptionBudget:
      return KindList<kPodDisruptionBudget, kPod, kReplicaSet, kDeployment, kStatefulSet,
                      kReplicationController>();
    case kHorizontalPodAutoscaler:
      return KindList<kHorizontalPodAutoscaler>();
    case kService:
      return KindList<kService, kEndpoints, kEndpointSlice, kPod>();
    case kEndpoints:
      return KindList<kService, kEndpoints, kPod>();
    case kEndpointSlice:
      return KindList<kService, kEndpointSlice, kPod>();
    default:
      return {};
  }
}

std::vector<Kind> KindsNeeded(const Scope& scope) {
  using enum Kind;
  std::vector<Kind> kinds{kNode, kPod, kLease};
  const auto add = [&](std::span<const Kind> more) {
    kinds.insert(kinds.end(), more.begin(), more.end());
  };
  for (const Target& target : scope.targets) {
    const bool backends = target.kind == kEndpoints || target.kind == kEndpointSlice;
    add(KindsFeeding(backends ? kService : target.kind));
    if (target.kind == kHorizontalPodAutoscaler) {
      add(KindList<kDeployment, kReplicaSet, kStatefulSet, kControllerRevision,
                   kReplicationController>());
    }
  }
  for (const model::KindInfo& info : model::AllKinds()) {
    if (scope.targets.empty() && info.judged) add(KindsFeeding(info.kind));
  }
  std::ranges::sort(kinds);
  kinds.erase(std::unique(kinds.begin(), kinds.end()), kinds.end());
  return kinds;
}

}  // namespace truestatus::verify
