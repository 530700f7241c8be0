#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/cluster.h"
#include "verify/scope.h"

// How objects depend on each other: one walk over the kinds' edges. For units, see judge.h.
namespace truestatus::verify {

// The unit in which an object is judged: itself, or for Endpoints and slices, their Service.
model::ObjectKey UnitOf(const model::Cluster& cluster, const model::ObjectKey& object);

// The unit, and those of its parts that exist or that it names.
std::vector<model::ObjectKey> ObjectsOf(const model::Cluster& cluster,
                                        const model::ObjectKey& unit);

// Every unit that the scope picks, and the units below those, in no order.
std::vector<model::ObjectKey> UnitsIn(const model::Cluster& cluster, const Scope& scope);
void ForEachUnitIn(const model::Cluster& cluster, const Scope& scope,
                   const std::function<void(const model::ObjectKey&)>& visit);

// The units whose verdict rests on this object as the cluster holds it now, its own among them.
// For a change, ask before it and after it. A unit may come twice.
std::vector<model::ObjectKey> UnitsRestingOn(const model::Cluster& cluster,
                                             const model::ObjectKey& object);

// Whether putting `object` into the cluster could change any verdict but that of its own unit.
// A heartbeat cannot.
bool ConcernsOthers(const model::Cluster& cluster, const model::Object& object);
// Whether the same units would rest on it as on the version that the cluster holds. Most events are
// of a pod's status, and do not move it.
bool KeepsItsEdges(const model::Cluster& cluster, const model::Object& object);

// The objects that a unit's verdict rests on, its own among them: what to read again to confirm it.
std::vector<model::ObjectKey> FactsBehind(const model::Cluster& cluster,
                                          const model::ObjectKey& unit);

// The objects whose status is derived from this one's: its owners, the highest first, and then the
// rest.
std::vector<model::ObjectKey> ObjectsAbove(const model::Cluster& cluster,
                                           const model::ObjectKey& object);

// Some objects of one kind.
struct Listing {
  model::Kind kind;
  std::string ns;  // Empty for all namespaces.
  std::optional<model::Selector> selector;
  std::string name;  // Only that one. Of Events, only those about the object with that UID.

  bool Covers(const model::Meta& meta) const;
  bool operator==(const Listing&) const = default;
};

// The lists in which a new object that the unit rests on would show.
std::vector<Listing> ListingsBehind(const model::Cluster& cluster, const model::ObjectKey& unit);

// How far up the chain a kind stands. A status is derived only from those of a lower hop.
int HopOf(model::Kind kind);

// The kinds that the controller of this kind's status reads through its caches.
std::vector<model::Kind> KindsFeeding(model::Kind kind);

// The kinds that must be listed to judge the scope.
std::vector<model::Kind> KindsNeeded(const Scope& scope);

}  // namespace truestatus::verify
