#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>

#include "base/text.h"
#include "kinds/describe.h"
#include "kinds/node/node.h"
#include "verify/tally.h"

namespace truestatus::kinds {
namespace {

using model::TaintEffect;

constexpr int kFirstMinorWithTaints = 13;
constexpr Seconds kHealthPass{5};
constexpr Seconds kBetweenEvictionTaints{10};

// One of the controller's taints, and whether the node should have it.
struct TaintRule {
  std::string_view name;
  bool wanted = false;
  std::string because;
  TaintEffect effect = TaintEffect::kNoSchedule;

  bool On(const model::Node& node) const {
    constexpr std::string_view kPrefix = "node.kubernetes.io/";
    return std::ranges::any_of(node.taints, [&](const model::Taint& taint) {
      const std::string_view key = taint.key.view();
      return taint.effect == effect && key.starts_with(kPrefix) &&
             key.substr(kPrefix.size()) == name;
    });
  }
  std::string str() const {
    return fmt::format("node.kubernetes.io/{}:{}", name,
                       effect == TaintEffect::kNoExecute ? "NoExecute" : "NoSchedule");
  }
  verify::Field Field(bool present) const {
    const auto value = [](bool there) {
      return there ? verify::Value("present") : verify::Value();
    };
    return {fmt::format("spec.taints[{}]", str()), value(present), value(wanted)};
  }
};

std::vector<TaintRule> TaintsFor(const model::Node& node, const model::Cluster& cluster) {
  const model::Truth ready = node.ready.status;
  const std::string readiness = fmt::format("its condition Ready is {}", model::Name(ready));
  std::vector<TaintRule> rules{{"not-ready", ready == model::Truth::kFalse, readiness},
                               {"unreachable", ready == model::Truth::kUnknown, readiness}};
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kByCondition{
      {{"MemoryPressure", "memory-pressure"},
       {"DiskPressure", "disk-pressure"},
       {"PIDPressure", "pid-pressure"},
       {"NetworkUnavailable", "network-unavailable"}}};
  for (const auto& [type, name] : kByCondition) {
    const bool holds = std::ranges::count(node.troubles, type, &model::Symbol::view) > 0;
    rules.push_back(
        {name, holds, fmt::format("its condition {} is {}True", type, holds ? "" : "not ")});
  }
  if (!cluster.early_capture) {
    rules.push_back({"unschedulable", node.unschedulable,
                     node.unschedulable ? "it is cordoned" : "it is not cordoned"});
  }
  if (node.ready.holds()) {
    for (const char* name : {"not-ready", "unreachable"})
      rules.push_back({name, false, readiness, TaintEffect::kNoExecute});
  }
  return rules;
}

void CheckMirroredTaints(const model::Node& node, Inquiry& inquiry) {
  Finding finding{
      .rule = rule::kNodeTaintsWrong,
      .blame = {verify::ControllerOf(model::Node::kKind)},
      .advice = fmt::format(
          "Any write to the Node has its controller look again: kubectl annotate node {} "
          "truestatus/nudge=1 --overwrite",
          ShellWord(node.meta.name.view()))};
  // A cordon leaves no date but in managedFields.
  bool dated = static_cast<bool>(node.meta.spec_written);
  for (const TaintRule& taint : TaintsFor(node, inquiry.cluster())) {
    if (taint.On(node) == taint.wanted) continue;
    if (finding.fields.empty()) {
      finding.summary =
          fmt::format("{} the taint {}", taint.wanted ? "lacks" : "still has", taint.str());
    }
    inquiry.Compared(finding.fields.emplace_back(taint.Field(!taint.wanted)));
    verify::AddEvidence(finding, taint.because);
    dated = dated || taint.name != "unschedulable";
  }
  if (!finding.fields.empty())
    inquiry.Report(std::move(finding), {inquiry.LastWrite(node.meta), dated, kHealthPass});
}

std::pair<std::string_view, std::string_view> ZoneOf(const model::Node& node) {
  const model::Labels& labels = node.meta.labels;
  return {labels.Find("failure-domain.beta.kubernetes.io/region")
              .value_or(labels["topology.kubernetes.io/region"]),
          labels.Find("failure-domain.beta.kubernetes.io/zone")
              .value_or(labels["topology.kubernetes.io/zone"])};
}

// How long the controller may take over the nodes that are down in this one's zone. Empty if so
// many are that it holds back on purpose.
std::optional<Seconds> EvictionQueue(const model::Node& node, const model::Cluster& cluster) {
  int64_t in_zone = 0;
  int64_t down = 0;
  bool any_ready = false;
  const auto zone = ZoneOf(node);
  for (const model::Node* other : cluster.All<model::Node>()) {
    if (other->meta.labels.Find("node.kubernetes.io/exclude-disruption")) continue;
    any_ready = any_ready || other->ready.holds();
    if (ZoneOf(*other) != zone) continue;
    ++in_zone;
    if (!other->ready.holds()) ++down;
  }
  const bool mostly_down = down > 2 && down < in_zone && down * 100 >= in_zone * 55;
  if (!any_ready || mostly_down) return std::nullopt;
  return kHealthPass + kBetweenEvictionTaints * down;
}

void CheckEvictionTaint(const model::Node& node, Inquiry& inquiry) {
  const bool lost = node.ready.status == model::Truth::kUnknown;
  const TaintRule wanted{lost ? "unreachable" : "not-ready", true, "", TaintEffect::kNoExecute};
  const TaintRule other{lost ? "not-ready" : "unreachable", false, "", TaintEffect::kNoExecute};
  if (node.ready.holds() || wanted.On(node) || other.On(node)) return;
  // It turns on the other nodes, which are not among its edges.
  inquiry.WakeAt(inquiry.now() + kBetweenEvictionTaints);
  const std::optional<Seconds> queue = EvictionQueue(node, inquiry.cluster());
  if (!queue || node.ready.since.After(*queue) > inquiry.now()) return;
  inquiry.Compared(wanted.Field(false));
  inquiry.Report(
      {.rule = rule::kNodeEvictionTaintMissing,
       .summary = fmt::format("is {}, but has no NoExecute taint, so its pods are never evicted",
                              lost ? "unreachable" : "not ready"),
       .fields = {wanted.Field(false)},
       .blame = {verify::ControllerOf(model::Node::kKind)},
       .evidence = {fmt::format(
           "its condition Ready is {}, and too few nodes are down for the controller to hold back",
           model::Name(node.ready.status))},
       .advice =
           "Look at the controller manager's --node-eviction-rate, and restart it if that is not "
           "0. Do not add the taint by hand before you know that the node's pods have stopped."},
      {.since = std::max(node.meta.created, node.ready.since).After(*queue), .unproven = true});
}

}  // namespace

void CheckTaints(const model::Node& node, Inquiry& inquiry) {
  const bool has_taints = inquiry.context().minor.value_or(0) >= kFirstMinorWithTaints;
  if (!has_taints || !node.has_spec || node.ready.status == model::Truth::kAbsent) return;
  CheckMirroredTaints(node, inquiry);
  CheckEvictionTaint(node, inquiry);
}

}  // namespace truestatus::kinds
