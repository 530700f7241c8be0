#include <algorithm>

#include "kinds/daemon_set/daemon_set.h"

namespace truestatus::kinds {
namespace {

using model::Operator;
using model::TaintEffect;

bool TermMatches(const NodeSelectorTerm& term, const model::Node& node) {
  const auto label_holds = [&](const model::Requirement& requirement) {
    return requirement.HoldsFor(node.meta.labels.Find(requirement.key.view()));
  };
  const auto field_holds = [&](const model::Requirement& requirement) {
    return requirement.key == "metadata.name" && requirement.values.size() == 1 &&
           (requirement.op == Operator::kIn || requirement.op == Operator::kNotIn) &&
           requirement.HoldsFor(node.meta.name.view());
  };
  return !(term.labels.empty() && term.fields.empty()) &&
         std::ranges::all_of(term.labels, label_holds) &&
         std::ranges::all_of(term.fields, field_holds);
}

bool Tolerates(const Toleration& toleration, const model::Taint& taint) {
  if (toleration.effect != TaintEffect::kAny && toleration.effect != taint.effect) return false;
  if (!toleration.key.empty() && toleration.key != taint.key) return false;
  if (toleration.op == Operator::kExists) return true;
  if (toleration.op == Operator::kIn) return toleration.value == taint.value;
  return model::Requirement{{}, toleration.op, {toleration.value}}.HoldsFor(taint.value.view());
}

// The tolerations that the controller adds to every DaemonSet's pods.
bool EveryDaemonTolerates(const model::Taint& taint, bool host_network) {
  constexpr std::string_view kPrefix = "node.kubernetes.io/";
  if (!taint.key.view().starts_with(kPrefix)) return false;
  const std::string_view name = taint.key.view().substr(kPrefix.size());
  if (taint.effect == TaintEffect::kNoExecute) return name == "not-ready" || name == "unreachable";
  return name == "disk-pressure" || name == "memory-pressure" || name == "pid-pressure" ||
         name == "unschedulable" || (name == "network-unavailable" && host_network);
}

// Karpenter and the cluster autoscaler put one on a node that they are about to remove.
bool IsDrainTaint(const model::Taint& taint) {
  return taint.effect == TaintEffect::kNoSchedule &&
         (taint.key == "karpenter.sh/disrupted" || taint.key == "karpenter.sh/disruption" ||
          taint.key == "ToBeDeletedByClusterAutoscaler");
}

bool Bears(const Placement& placement, const model::Taint& taint) {
  return (taint.effect != TaintEffect::kNoSchedule && taint.effect != TaintEffect::kNoExecute) ||
         EveryDaemonTolerates(taint, placement.host_network) ||
         std::ranges::any_of(placement.tolerations, [&](const Toleration& toleration) {
           return Tolerates(toleration, taint);
         });
}

bool Selects(const Placement& placement, const model::Node& node) {
  const auto matches = [&](const NodeSelectorTerm& term) { return TermMatches(term, node); };
  return (placement.node_name.empty() || placement.node_name == node.meta.name) &&
         node.meta.labels.Includes(placement.node_selector) &&
         (!placement.required_affinity ||
          std::ranges::any_of(*placement.required_affinity, matches));
}

}  // namespace

Fit FitOf(const DaemonSet& set, const model::Node& node, const model::Namespace* ns) {
  if (!Selects(set.placement, node)) return Fit::kNo;
  bool drained = false;
  for (const model::Taint& taint : node.taints) {
    if (Bears(set.placement, taint)) continue;
    if (!IsDrainTaint(taint)) return Fit::kNo;
    drained = true;
  }
  if (drained) return Fit::kOpen;
  if (ns != nullptr && ns->node_selector) {
    return ns->node_selector->Matches(node.meta.labels) ? Fit::kYes : Fit::kOpen;
  }
  const bool on_openshift =
      (ns != nullptr && ns->on_openshift) || node.meta.labels.Find("node.openshift.io/os_id");
  return on_openshift ? Fit::kUnknown : Fit::kYes;
}

}  // namespace truestatus::kinds
