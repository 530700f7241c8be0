#pragma once

#include <vector>

#include "status/facts.h"

namespace truestatus::status {

bool ShouldRun(const model::DaemonSet& set, const model::Node& node);

struct DaemonSetRecount : Recount<model::DaemonSetStatus> {
  std::vector<const model::Node*> empty_nodes;  // It should run there, and has no pod.
  bool knows_updated = false;                   // Something says which revision is current.
};

DaemonSetRecount RecountDaemonSet(const model::DaemonSet& set, const Facts& facts);

// For input with no Nodes: takes each node that has a pod for one where it should run.
DaemonSetRecount RecountDaemonSetFromPods(const model::DaemonSet& set, const Facts& facts);

}  // namespace truestatus::status
