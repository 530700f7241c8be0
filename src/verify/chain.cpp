#include "verify/chain.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "model/descriptor.h"
#include "status/node.h"
#include "verify/context.h"
#include "verify/edges.h"

namespace truestatus::verify {
namespace {

using model::Edge;
using model::Kind;
using model::ObjectKey;
using model::Relation;
using model::Role;
using Roles = std::initializer_list<Role>;
using KeySet = std::unordered_set<ObjectKey>;

bool Among(Roles roles, const Edge& edge) { return std::ranges::count(roles, edge.role) > 0; }

const std::vector<Edge>& EdgesOf(Kind kind) { return model::DescriptorOf(kind).edges; }

// The edge by which the kind is a part of another's unit, or null.
const IncomingEdge* WholeOf(Kind kind) {
  for (const IncomingEdge& incoming : EdgesInto(kind)) {
    if (incoming.edge.role == Role::kPart) return &incoming;
  }
  return nullptr;
}

Kind UnitKindOf(Kind kind) {
  const IncomingEdge* whole = WholeOf(kind);
  return whole == nullptr ? kind : whole->from;
}

// The object, and all that edges of those roles lead to.
void Descend(const model::Cluster& cluster, const ObjectKey& from, Roles roles, KeySet& reached) {
  if (!reached.insert(from).second) return;
  bool has_child = false;
  for (const Edge& edge : EdgesOf(from.kind)) {
    if (!Among(roles, edge) || (edge.fallback && has_child)) continue;
    for (const ObjectKey& below : Down(cluster, from, edge)) {
      has_child = true;
      Descend(cluster, below, roles, reached);
    }
  }
  if (!from.kind->custom) return;
  for (const ObjectKey& below : AllOwnedBy(cluster, from))
    Descend(cluster, UnitOf(cluster, below), roles, reached);
}

// Whatever has an edge of those roles to the object, and on from there whatever derives its status
// from that.
void Ascend(const model::Cluster& cluster, const ObjectKey& to, Roles roles, bool with_fallbacks,
            std::vector<ObjectKey>& reached) {
  const model::Meta* meta = cluster.FindMeta(to);
  for (const IncomingEdge& incoming : EdgesInto(to.kind)) {
    if (!Among(roles, incoming.edge)) continue;
    // A fallback stands in for a way that is missing.
    if (incoming.edge.fallback &&
        (!with_fallbacks || std::ranges::count(reached, incoming.from, &ObjectKey::kind) > 0))
      continue;
    // Most clusters have none of most kinds that we have a definition for.
    if (incoming.from->custom && cluster.Count(incoming.from) == 0) continue;
    for (const ObjectKey& above : Up(cluster, to, meta, incoming)) {
      reached.push_back(above);
      Ascend(cluster, above, {Role::kChild}, with_fallbacks, reached);
    }
  }
}

void AddKindsBelow(Kind kind, std::set<Kind>& judged, std::set<Kind>& read) {
  if (!judged.insert(kind).second) return;
  read.insert(kind);
  for (const Edge& edge : EdgesOf(kind)) {
    // A Namespace is read by its name.
    if (edge.relation != Relation::kItsNamespace) read.insert(edge.to);
    if (edge.role != Role::kFact) AddKindsBelow(edge.to, judged, read);
  }
}

bool IsMereHeartbeat(const model::Cluster& cluster, const model::Node& node) {
  const model::Node* before = cluster.FindNode(node.meta.name);
  if (before == nullptr) return false;
  const model::Stamp due = status::HeartbeatDue(*before, cluster);
  return before->meta.labels == node.meta.labels && before->meta.deleted == node.meta.deleted &&
         before->meta.owner == node.meta.owner && before->taints == node.taints &&
         before->volumes_in_use == node.volumes_in_use &&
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

ObjectKey UnitOf(const model::Cluster& cluster, const ObjectKey& object) {
  const IncomingEdge* whole = WholeOf(object.kind);
  if (whole == nullptr) return object;
  const std::vector<ObjectKey> above = Up(cluster, object, cluster.FindMeta(object), *whole);
  return above.empty() ? object : above.front();
}

std::vector<ObjectKey> ObjectsOf(const model::Cluster& cluster, const ObjectKey& unit) {
  std::vector<ObjectKey> objects{unit};
  for (const Edge& edge : EdgesOf(unit.kind)) {
    if (edge.role == Role::kPart)
      std::ranges::move(Down(cluster, unit, edge), std::back_inserter(objects));
  }
  return objects;
}

void ForEachUnitIn(const model::Cluster& cluster, const Scope& scope,
                   const std::function<void(const ObjectKey&)>& visit) {
  // What lies below an object is in its namespace, so with no narrower choice it is picked anyway.
  const bool picks_all = scope.targets.empty() && !scope.selector;
  KeySet reached;
  for (const Kind kind : model::AllKinds()) {
    const bool shares_unit =
        std::ranges::count(EdgesOf(UnitKindOf(kind)), Role::kPart, &Edge::role) > 0;
    cluster.ForEachMeta(kind, [&](const model::Meta& meta) {
      if (!scope.Picks(kind, meta)) return;
      const ObjectKey key{kind, meta.ns, meta.name};
      if (!picks_all) {
        Descend(cluster, UnitOf(cluster, key), {Role::kChild, Role::kHosted}, reached);
      } else if (shares_unit) {
        reached.insert(UnitOf(cluster, key));
      } else {
        visit(key);
      }
    });
  }
  for (const auto& [key, pod] : cluster.phantom_pods) {
    const bool visited = picks_all && cluster.FindMeta(key) != nullptr;
    const bool on_picked_node = reached.contains({model::Node::kKind, {}, pod.node});
    if (!visited && (on_picked_node || scope.Picks(key.kind, pod.meta))) reached.insert(key);
  }
  std::ranges::for_each(reached, visit);
}

std::vector<ObjectKey> UnitsIn(const model::Cluster& cluster, const Scope& scope) {
  std::vector<ObjectKey> units;
  ForEachUnitIn(cluster, scope, [&](const ObjectKey& unit) { units.push_back(unit); });
  return units;
}

std::vector<ObjectKey> UnitsRestingOn(const model::Cluster& cluster, const ObjectKey& object) {
  const bool exists = cluster.FindMeta(object) != nullptr;
  if (object == ControllerManagerLease() && exists) return UnitsIn(cluster, {});
  std::vector<ObjectKey> units;
  if (object.kind->judged) units.push_back(UnitOf(cluster, object));
  if (exists) Ascend(cluster, object, {Role::kChild, Role::kFact}, true, units);
  return units;
}

bool ConcernsOthers(const model::Cluster& cluster, const model::Object& object) {
  if (const auto* node = object.As<model::Node>()) return !IsMereHeartbeat(cluster, *node);
  if (const auto* lease = object.As<model::Lease>()) return !IsMereHeartbeat(cluster, *lease);
  return true;
}

bool KeepsItsEdges(const model::Cluster& cluster, const model::Object& object) {
  const auto* pod = object.As<model::Pod>();
  const auto* before =
      pod != nullptr ? cluster.Find<model::Pod>(pod->meta.ns, pod->meta.name) : nullptr;
  return before != nullptr && before->meta.uid == pod->meta.uid &&
         before->meta.labels == pod->meta.labels &&
         before->meta.annotations == pod->meta.annotations &&
         before->meta.owner == pod->meta.owner && before->node == pod->node &&
         std::ranges::equal(before->claims, pod->claims);
}

std::vector<ObjectKey> FactsBehind(const model::Cluster& cluster, const ObjectKey& unit) {
  KeySet facts;
  Descend(cluster, unit, {Role::kChild}, facts);
  for (const Edge& edge : EdgesOf(unit.kind)) {
    if (!Among({Role::kPart, Role::kFact}, edge)) continue;
    for (ObjectKey& fact : Down(cluster, unit, edge)) facts.insert(std::move(fact));
  }
  facts.insert(ControllerManagerLease());
  return {facts.begin(), facts.end()};
}

std::vector<ObjectKey> ObjectsAbove(const model::Cluster& cluster, const ObjectKey& object) {
  std::vector<ObjectKey> above;
  Ascend(cluster, object, {Role::kChild, Role::kPart}, false, above);
  std::erase_if(above, [&](const ObjectKey& key) { return cluster.FindMeta(key) == nullptr; });
  const auto height_as_owner = [](Kind kind) { return model::OwnsOthers(kind) ? HopOf(kind) : 0; };
  std::ranges::sort(above, [&](const ObjectKey& one, const ObjectKey& other) {
    const int lead = height_as_owner(one.kind) - height_as_owner(other.kind);
    return lead != 0 ? lead > 0 : one < other;
  });
  above.erase(std::unique(above.begin(), above.end()), above.end());
  return above;
}

bool Listing::Covers(const model::Meta& meta) const {
  return (ns.empty() || meta.ns == ns) && (name.empty() || meta.name == name) &&
         (!selector || selector->Matches(meta.labels));
}

std::vector<Listing> ListingsBehind(const model::Cluster& cluster, const ObjectKey& unit) {
  std::vector<Listing> listings;
  if (cluster.FindMeta(unit) == nullptr) return listings;
  const model::Selector* selector = cluster.table(unit.kind).SelectorOf(unit);
  for (const Edge& edge : EdgesOf(unit.kind)) {
    if (edge.relation == Relation::kAll) {
      listings.push_back({edge.to});
    } else if (edge.relation == Relation::kNeighbours) {
      if (edge.applies(cluster, unit, edge.to)) listings.push_back({edge.to, unit.ns.str()});
    } else if (!edge.label.empty()) {
      listings.push_back(
          {edge.to, unit.ns.str(), model::Selector{{{edge.label, unit.name.view()}}}});
    } else if (edge.relation == Relation::kOwnLookup && edge.role == Role::kChild) {
      listings.push_back({edge.to, edge.to->namespaced ? unit.ns.str() : ""});
    } else if (edge.relation == Relation::kOwns && selector == nullptr) {
      listings.push_back({edge.to, unit.ns.str()});
    } else if (edge.relation == Relation::kOwns || edge.relation == Relation::kSelects) {
      if (!selector->absent) listings.push_back({edge.to, unit.ns.str(), *selector});
    }
  }
  return listings;
}

int HopOf(Kind kind) {
  int hop = 0;
  for (const Edge& edge : EdgesOf(UnitKindOf(kind))) {
    if (edge.role == Role::kChild) hop = std::max(hop, HopOf(edge.to) + 1);
  }
  for (const auto& [from, edge] : EdgesInto(kind)) {
    if (edge.role == Role::kHosted) hop = std::max(hop, HopOf(from) + 1);
  }
  return hop;
}

std::vector<Kind> KindsFeeding(Kind kind) {
  if (!kind->judged) return {};
  const Kind unit = UnitKindOf(kind);
  std::set<Kind> kinds{unit};
  for (const Edge& edge : EdgesOf(unit)) {
    const bool other_part = edge.role == Role::kPart && kind != unit && edge.to != kind;
    if (edge.cached && !other_part) kinds.insert(edge.to);
  }
  return {kinds.begin(), kinds.end()};
}

std::vector<Kind> KindsNeeded(const Scope& scope) {
  std::set<Kind> judged;
  std::set<Kind> read;
  for (const Target& target : scope.targets) AddKindsBelow(UnitKindOf(target.kind), judged, read);
  // A custom resource may own anything.
  const bool any_owner =
      std::ranges::any_of(scope.targets, [](const Target& target) { return target.kind->custom; });
  for (const Kind kind : model::AllKinds()) {
    const bool picked =
        scope.targets.empty() && (kind->namespaced || (scope.ns.empty() && !scope.selector));
    const bool wanted =
        kind->custom ? picked && kind->counted : picked || (any_owner && kind->namespaced);
    if (kind->judged && wanted) AddKindsBelow(kind, judged, read);
  }
  return {read.begin(), read.end()};
}

}  // namespace truestatus::verify
