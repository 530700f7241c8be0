#pragma once

#include <cstdint>
#include <vector>

#include "status/facts.h"

namespace truestatus::status {

// Whether a DaemonSet's controller counts a node. For the last two either answer can be right.
enum class Fit : uint8_t {
  kNo,
  kYes,
  // It is being drained, which does not wake the controller. Or it is outside the namespace's node
  // selector, which only OpenShift's controller heeds.
  kOpen,
  kUnknown,  // It turns on a node selector of OpenShift's that the input does not hold.
};

// `ns` is null if the DaemonSet's Namespace was not read.
Fit FitOf(const model::DaemonSet& set, const model::Node& node, const model::Namespace* ns);

struct DaemonSetRecount : Recount<model::DaemonSetStatus> {
  std::vector<const model::Node*> empty_nodes;  // It surely should run there, and has no pod.
  bool knows_updated = false;                   // Something says which revision is current.
  bool rests_on_unknown_selector = false;       // Only such a selector makes `desired` right.
};

// Of the nodes whose fit is open, it counts as many as the status does.
DaemonSetRecount RecountDaemonSet(const model::DaemonSet& set, const Facts& facts);

// For input with no Nodes: takes each node that has a pod for one where it should run.
DaemonSetRecount RecountDaemonSetFromPods(const model::DaemonSet& set, const Facts& facts);

}  // namespace truestatus::status
