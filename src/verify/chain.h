#pragma once

#include <functional>
#include <span>
#include <vector>

#include "model/cluster.h"
#include "verify/scope.h"

// How objects depend on each other. For units, see judge.h.
namespace truestatus::verify {

// The unit in which an object is judged: itself, or for Endpoints and slices, their Service.
model::ObjectKey UnitOf(const model::Cluster& cluster, const model::ObjectKey& object);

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

// The objects that a unit's verdict rests on, its own among them: what to read again to confirm it.
std::vector<model::ObjectKey> FactsBehind(const model::Cluster& cluster,
                                          const model::ObjectKey& unit);

// The kinds that the controller of this kind's status reads through its caches.
std::span<const model::Kind> KindsFeeding(model::Kind kind);

// The kinds that must be listed to judge the scope. Events and quotas only explain a finding, and
// are not among them.
std::vector<model::Kind> KindsNeeded(const Scope& scope);

}  // namespace truestatus::verify
