#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kinds/controller_revision.h"
#include "kinds/workload.h"
#include "model/meta.h"
#include "status/facts.h"

namespace truestatus::kinds {

struct Toleration {
  model::Symbol key;
  model::Operator op = model::Operator::kIn;  // kIn stands for Equal. Else kExists, kGt or kLt.
  model::Symbol value;
  model::TaintEffect effect = model::TaintEffect::kAny;
};

struct NodeSelectorTerm {
  std::vector<model::Requirement> labels;  // matchExpressions
  std::vector<model::Requirement> fields;  // matchFields
};

// What a pod template asks of a node.
struct Placement {
  model::Symbol node_name;
  model::Labels node_selector;
  std::optional<std::vector<NodeSelectorTerm>> required_affinity;
  std::vector<Toleration> tolerations;
  bool host_network = false;
};

struct DaemonSetStatus {
  int32_t desired = 0;
  int32_t current = 0;
  int32_t misscheduled = 0;
  int32_t ready = 0;
  int32_t available = 0;
  int32_t unavailable = 0;
  int32_t updated = 0;

  bool operator==(const DaemonSetStatus&) const = default;
};

// In extensions/v1beta1, spec.templateGeneration is read as annotation::kTemplateGeneration.
struct DaemonSet : Workload {
  static constexpr model::KindInfo kInfo{.name = "DaemonSet",
                                         .api_version = "apps/v1",
                                         .plural = "daemonsets",
                                         .short_name = "ds",
                                         .former_group = "extensions",
                                         .in_category_all = true};
  static constexpr model::Kind kKind{kInfo};

  Placement placement;
  Strategy strategy = Strategy::kRollingUpdate;
  DaemonSetStatus status;
};

namespace rule {
inline constexpr std::string_view kDaemonSetStatusWrong = "daemonset-status-wrong";
}  // namespace rule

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
Fit FitOf(const DaemonSet& set, const model::Node& node, const model::Namespace* ns);

struct DaemonSetRecount : status::Recount<DaemonSetStatus> {
  std::vector<const model::Node*> empty_nodes;  // It surely should run there, and has no pod.
  // Something says which revision is current. If not, `updated` is the reported one.
  bool knows_updated = false;
  // The input has its Nodes. If not, each node with a pod is taken for one where it should run, and
  // `desired` is the reported one.
  bool has_nodes = true;
  bool rests_on_unknown_selector = false;  // Only such a selector makes `desired` right.

  std::vector<std::string> EmptyNodeNames() const;  // Sorted.
};

// Of the nodes whose fit is open, it counts as many as the status does.
DaemonSetRecount RecountDaemonSet(const DaemonSet& set, const status::Facts& facts);

void JudgeDaemonSet(const DaemonSet& set, verify::Inquiry& inquiry);

}  // namespace truestatus::kinds
