#pragma once

#include <span>
#include <vector>

#include "model/cluster.h"
#include "model/descriptor.h"

// One step along an edge, in either direction.
namespace truestatus::verify {

// What `from` has at the other end. Objects that it names come whether or not they exist.
std::vector<model::ObjectKey> Down(const model::Cluster& cluster, const model::ObjectKey& from,
                                   const model::Edge& edge);

using model::IncomingEdge;

std::span<const IncomingEdge> EdgesInto(model::Kind kind);

// Whatever the object owns, of any kind. A custom kind has no edges to say which.
std::vector<model::ObjectKey> AllOwnedBy(const model::Cluster& cluster,
                                         const model::ObjectKey& owner);

// The objects from which Down gives `to`. Likewise, one that it names need not exist. `meta` is
// that of `to`, or null if that does not exist.
std::vector<model::ObjectKey> Up(const model::Cluster& cluster, const model::ObjectKey& to,
                                 const model::Meta* meta, const IncomingEdge& incoming);

}  // namespace truestatus::verify
