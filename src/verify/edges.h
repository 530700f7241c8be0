#pragma once

#include <span>
#include <vector>

#include "model/cluster.h"
#include "model/edge.h"

// One step along an edge, in either direction.
namespace truestatus::verify {

// What `from` has at the other end. Objects that it names come whether or not they exist.
std::vector<model::ObjectKey> Down(const model::Cluster& cluster, const model::ObjectKey& from,
                                   const model::Edge& edge);

struct IncomingEdge {
  model::Kind from;
  const model::Edge& edge;
};

std::span<const IncomingEdge> EdgesInto(model::Kind kind);

// The objects from which Down gives `to`. Likewise, one that it names need not exist.
std::vector<model::ObjectKey> Up(const model::Cluster& cluster, const model::ObjectKey& to,
                                 const IncomingEdge& incoming);

}  // namespace truestatus::verify
