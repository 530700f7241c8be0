#include <algorithm>

#include "base/text.h"
#include "node/draft.h"
#include "status/pod.h"

namespace truestatus::node {
namespace {

using model::Stamp;

// When the container came to be as it is. Dating by the evidence, not by the clock, gives the same
// answer each time that a pod is worked out again.
Stamp ChangedAt(const model::ContainerStatus& container, const PodFacts& facts) {
  const auto probes = facts.probes.find(container.name.view());
  if (probes == facts.probes.end()) return container.since;
  return std::max({container.since, probes->second.startup.since, probes->second.readiness.since});
}

// A condition holds from its last container on, and fails from its first culprit on.
Stamp TransitionOf(const status::DerivedCondition& condition, const model::Pod& pod,
                   const PodFacts& facts, bool init_only) {
  Stamp last = facts.runtime.first_created;
  Stamp first_culprit;
  for (const model::ContainerSpec& spec : pod.spec->containers) {
    const model::ContainerStatus* container = model::FindStatus(pod.containers, spec.name);
    if (container == nullptr || (init_only && spec.role == model::ContainerRole::kRegular))
      continue;
    last = std::max(last, ChangedAt(*container, facts));
    if (std::ranges::count(condition.culprits, spec.name) > 0) {
      first_culprit = model::Earliest(first_culprit, ChangedAt(*container, facts));
    }
  }
  return first_culprit ? first_culprit : last;
}

std::string MessageOf(const status::DerivedCondition& condition) {
  std::vector<std::string> names;
  for (const model::Symbol& culprit : condition.culprits) names.push_back(culprit.str());
  std::string_view subject = "containers with unready status";
  if (condition.reason == "ContainersNotInitialized") subject = "containers with incomplete status";
  if (condition.reason == "ReadinessGatesNotReady") subject = "readiness gates that are not True";
  return fmt::format("{}: [{}]", subject, Join(names, " "));
}

}  // namespace

void CorrectConditions(const model::Pod& pod, Draft& draft) {
  const PodFacts& facts = draft.facts;
  const bool facts_changed = !draft.corrected.empty();
  Json list = ArrayAt(draft.status, {"conditions"});
  const auto has = [&](std::string_view type) { return FindEntry(list, "type", type) != nullptr; };
  const auto set = [&](std::string_view type, const status::DerivedCondition& derived,
                       Stamp since) {
    if (!has(type) && pod.containers.empty()) return;
    if (!has(type)) list.push_back({{"type", type}, {"status", ""}, {"lastProbeTime", nullptr}});
    Json& entry = *FindEntry(list, "type", type);
    const std::string_view truth = Name(model::TruthOf(derived.holds));
    const bool flipped = StringAt(entry, {"status"}) != truth;
    // Kubelets word their reasons differently, so a right status keeps the kubelet's words unless
    // what lies behind it has changed.
    if (!flipped && !(facts_changed && StringAt(entry, {"reason"}) != derived.reason)) return;
    entry["status"] = truth;
    if (flipped) entry["lastTransitionTime"] = TimeJson(since);
    entry["reason"] = derived.reason;
    entry["message"] = MessageOf(derived);
    if (derived.reason.empty()) entry.erase("reason");
    if (derived.culprits.empty()) entry.erase("message");
    draft.corrected.push_back(fmt::format("status.conditions[{}]", type));
  };

  // A kubelet that reports readiness without this condition is too old to know it.
  constexpr std::string_view kSandbox = "PodReadyToStartContainers";
  if (has(kSandbox) || !has("Ready")) {
    const cri::Sandbox* sandbox = facts.runtime.sandbox.get();
    const bool usable =
        sandbox != nullptr && sandbox->ready && (pod.spec->host_network || !sandbox->ips.empty());
    set(kSandbox, {.holds = usable},
        usable ? cri::StampOf(sandbox->created) : TransitionOf({}, pod, facts, false));
  }
  status::PodConditions derived = status::DeriveConditions(pod);
  // The kubelet's release is not known here. One that takes Initialized back will say so itself.
  if (status::StaysInitialized(pod, std::nullopt) && !derived.initialized.holds) {
    derived.initialized = {.holds = true};
  }
  set("Initialized", derived.initialized, TransitionOf(derived.initialized, pod, facts, true));
  set("Ready", derived.ready, TransitionOf(derived.ready, pod, facts, false));
  set("ContainersReady", derived.containers_ready,
      TransitionOf(derived.containers_ready, pod, facts, false));
  set("PodScheduled", {.holds = true},
      model::Earliest(pod.meta.created, facts.runtime.first_created));
  if (!list.empty()) draft.status["conditions"] = std::move(list);

  for (const model::Symbol& gate : pod.spec->readiness_gates) {
    draft.unverified.push_back(fmt::format("status.conditions[{}]", gate.view()));
  }
}

}  // namespace truestatus::node
