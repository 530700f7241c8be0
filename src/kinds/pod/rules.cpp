#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "kinds/describe.h"
#include "kinds/pod/pod.h"
#include "status/pod.h"
#include "verify/causes.h"
#include "verify/kubelet_advice.h"
#include "verify/rules.h"
#include "verify/tally.h"

namespace truestatus::kinds {
namespace {

using model::Phase;
using model::Pod;
using model::Truth;
using status::NodeHealth;

verify::Field PodConditionField(std::string_view type, const model::PodCondition& said,
                                bool actual) {
  return {fmt::format("status.conditions[{}].status", type), std::string(model::Name(said.status)),
          std::string(model::Name(model::TruthOf(actual)))};
}

bool Contradicts(const model::PodCondition& said, bool actual) {
  return said.status != Truth::kAbsent && said.holds() != actual;
}

Finding KubeletsFault(std::string_view rule, const Pod& pod, const Inquiry& inquiry) {
  return {.rule = rule,
          .blame = {std::string(verify::kKubelet), pod.node.str()},
          .advice = fmt::format(
              "If a nudge does not help, replace the pod or restart the kubelet on {}.{}",
              pod.node.view(), verify::RestartKubeletCaveat(inquiry.cluster(), pod.node))};
}

// All else about such a pod is checked.
model::Gap HiddenContainersGap(const Pod& pod) {
  return {"", "", "foreign",
          fmt::format("some pods in {} may be held back by a container that their host cluster "
                      "adds, and that vcluster hides",
                      pod.meta.ns.view())};
}

std::string NameSymbols(std::span<const model::Symbol> symbols) {
  std::vector<std::string> names;
  for (const model::Symbol& symbol : symbols) names.push_back(symbol.str());
  return NameSome(names);
}

std::vector<std::string> ReadinessEvidence(const Pod& pod, const status::PodConditions& derived) {
  if (!derived.containers_ready.holds) {
    return {fmt::format("not every container is running and ready: {}",
                        NameSymbols(derived.containers_ready.culprits))};
  }
  const auto serving = std::ranges::count_if(pod.spec->containers, [](const auto& container) {
    return container.role != model::ContainerRole::kInit;
  });
  const std::string gates =
      !derived.ready.holds ? "a readiness gate is not True: " + NameSymbols(derived.ready.culprits)
      : pod.spec->readiness_gates.empty() ? "it has no readiness gates"
                                          : "every readiness gate is True";
  return {
      serving == 1 ? "its container is ready" : fmt::format("all {} containers are ready", serving),
      gates};
}

// What a kubelet wrote cannot be older than its pod, nor its fault from before its node was back.
model::Stamp StatusDate(const Pod& pod, const Inquiry& inquiry) {
  const model::Node* node = inquiry.cluster().FindNode(pod.node);
  return std::max({pod.meta.created, pod.meta.deleted, pod.status_changed,
                   node != nullptr ? node->ready.since : model::Stamp()});
}

void JudgeEnded(const Pod& pod, NodeHealth health, Inquiry& inquiry) {
  // Pod GC fails the pods of a lost node, and leaves ContainersReady as it was.
  const bool node_is_up = health == NodeHealth::kReady || health == NodeHealth::kSilent;
  const bool containers_wrong = pod.containers_ready.holds() && (pod.ready.holds() || node_is_up);
  if (inquiry.keeps_compared() && pod.ready.status != Truth::kAbsent) {
    inquiry.Compared(PodConditionField("Ready", pod.ready, false));
  }
  if (!pod.ready.holds() && !containers_wrong) return;
  Finding finding = KubeletsFault(
      pod.ready.holds() ? rule::kPodTerminalButReady : rule::kPodConditionsWrong, pod, inquiry);
  if (pod.ready.holds()) verify::AddField(finding, PodConditionField("Ready", pod.ready, false));
  if (containers_wrong) {
    verify::AddField(finding, PodConditionField("ContainersReady", pod.containers_ready, false));
  }
  finding.evidence = {fmt::format("its phase is {}{}", model::Name(pod.phase),
                                  pod.reason.empty() ? "" : " (" + pod.reason.str() + ")"),
                      "a pod that has ended is never ready"};
  if (!pod.ready.holds()) return inquiry.Report(std::move(finding), {StatusDate(pod, inquiry)});
  finding.summary =
      fmt::format("says Ready=True, but it has {}", Lowercase(model::Name(pod.phase)));
  finding.advice = "It has ended, so deleting it is safe, and takes it out of its Services.";
  // A pod can end with no container ending, and then nothing says when.
  const bool ended_with_containers = std::ranges::none_of(
      pod.containers,
      [](const auto& container) { return container.state == model::ContainerState::kRunning; });
  inquiry.Report(
      std::move(finding),
      {.since = pod.status_changed, .dated = ended_with_containers, .contradiction = true});
}

void ReportStranded(const Pod& pod, NodeHealth health, Inquiry& inquiry) {
  const model::Node& node = *inquiry.cluster().FindNode(pod.node);
  const bool lost = health == NodeHealth::kLost;
  const std::string_view name = pod.node.view();
  inquiry.Report(
      {.rule = verify::rule::kPodReadyOnDeadNode,
       .summary = fmt::format("says Ready=True, but its node is {}", lost ? "lost" : "NotReady"),
       .fields = {PodConditionField("Ready", pod.ready, false)},
       .blame = {"node-lifecycle-controller"},
       .evidence = {fmt::format("{} has been Ready={} for {}{}", name,
                                model::Name(node.ready.status),
                                FormatAge(inquiry.now() - node.ready.since.time()),
                                node.ready.message.empty() ? "" : ": " + node.ready.message.str()),
                    lost ? "nothing vouches for the pod"
                         : "the pod is unverified rather than dead, and may still serve"},
       .advice = fmt::format("Bring {} back, or drain it. A nudge does nothing here. Never "
                             "force-delete the pod: it may still be writing.",
                             name)},
      // The controller makes its round every 5 s.
      {std::max(node.ready.since, pod.ready.since), static_cast<bool>(node.ready.since),
       Seconds{5}});
}

void ReportStuck(const Pod& pod, const status::PodConditions& derived, Inquiry& inquiry) {
  const model::Node& node = *inquiry.cluster().FindNode(pod.node);
  Finding finding = KubeletsFault(rule::kPodStuckNotReady, pod, inquiry);
  finding.summary = "says Ready=False, but it is ready";
  finding.fields = {PodConditionField("Ready", pod.ready, true)};
  finding.evidence = ReadinessEvidence(pod, derived);
  finding.evidence.push_back(fmt::format("{} has been Ready for {}", pod.node.view(),
                                         FormatAge(inquiry.now() - node.ready.since.time())));
  finding.advice =
      fmt::format("If a nudge does not help, restart the kubelet on {}.{}", pod.node.view(),
                  verify::RestartKubeletCaveat(inquiry.cluster(), pod.node));
  inquiry.Report(std::move(finding),
                 {StatusDate(pod, inquiry), static_cast<bool>(node.ready.since)});
}

// With no Node, the mark is right if the node is down. A dump cannot look again, so it says so with
// no date, which makes it suspect.
void SuspectStuck(const Pod& pod, const status::PodConditions& derived, Inquiry& inquiry) {
  Finding finding = KubeletsFault(rule::kPodStuckNotReady, pod, inquiry);
  finding.summary = "says Ready=False, but it is ready unless its node is down";
  finding.fields = {PodConditionField("Ready", pod.ready, true)};
  finding.evidence = ReadinessEvidence(pod, derived);
  finding.evidence.push_back(fmt::format("the input does not hold {}", pod.node.view()));
  finding.advice =
      "Add `kubectl get nodes -o yaml` to the input, or check the cluster itself. If "
      "the node is Ready, the pod is stuck.";
  inquiry.Lacks(model::Node::kKind);
  inquiry.Report(std::move(finding), {.dated = false});
}

void CannotTellWithoutNode(Inquiry& inquiry) {
  if (inquiry.CoverageOf(model::Node::kKind) != model::Extent::kProven) {
    return inquiry.CannotTellWithout(model::Node::kKind);
  }
  inquiry.CannotTell(
      {"", "", "partial", "some pods are on a node that no Node tells the state of"});
}

// Ready=True is only as good as the node. Where no Node was read at all, the pod is held to its own
// containers, and the report says once that the Nodes are missing.
void DoubtReadyWithoutNode(const Pod& pod, Inquiry& inquiry) {
  if (inquiry.CoverageOf(model::Node::kKind) == model::Extent::kAbsent) {
    inquiry.Lacks(model::Node::kKind);
  } else if (!inquiry.cluster().witnesses.contains(model::KeyOf(pod))) {
    CannotTellWithoutNode(inquiry);
  }
}

// Ready=False is right on a node that is not Ready, whatever its containers last said.
bool ShouldBeReady(const Pod& pod, const status::PodConditions& derived, NodeHealth health,
                   Inquiry& inquiry) {
  if (!derived.ready.holds || pod.ready.holds()) return derived.ready.holds;
  if (health == NodeHealth::kUnknown && !pod.meta.deleting()) {
    const bool in_dump = !inquiry.context().live() &&
                         inquiry.CoverageOf(model::Node::kKind) != model::Extent::kProven;
    if (in_dump && !pod.node.empty() && inquiry.cluster().FindNode(pod.node) == nullptr &&
        pod.containers_ready.status != Truth::kFalse && status::IsMarkedByNodeController(pod)) {
      SuspectStuck(pod, derived, inquiry);
    } else {
      CannotTellWithoutNode(inquiry);
    }
  }
  if (const model::Node* node = inquiry.cluster().FindNode(pod.node)) {
    inquiry.WakeAt(status::HeartbeatDue(*node, inquiry.cluster()));
  }
  return status::ReadinessOf(pod, inquiry.facts(status::View::kCorrected)).ready;
}

// A container that we are not shown can hold a condition back, but cannot make one true.
void AllowForHiddenContainers(const Pod& pod, status::PodConditions& derived, Inquiry& inquiry) {
  const bool unready =
      pod.containers_ready.status == Truth::kFalse && derived.containers_ready.holds;
  const bool uninitialized = pod.initialized.status == Truth::kFalse && derived.initialized.holds;
  if ((!unready && !uninitialized) || !status::MayHideContainers(pod, inquiry.cluster())) return;
  const status::DerivedCondition held_back{.culprits = {model::Symbol("a hidden container")}};
  if (unready) derived.containers_ready = derived.ready = held_back;
  if (uninitialized) derived.initialized = held_back;
  inquiry.Note(HiddenContainersGap(pod));
}

void CheckConditions(const Pod& pod, NodeHealth health, bool stranded, Inquiry& inquiry) {
  status::PodConditions derived = status::DeriveConditions(pod);
  AllowForHiddenContainers(pod, derived, inquiry);
  const bool ready = !stranded && ShouldBeReady(pod, derived, health, inquiry);
  // Kubelets differ on a pod whose init containers run again in a new sandbox.
  const bool initialized =
      derived.initialized.holds
          ? pod.initialized.holds() || derived.initialized.culprits.empty()
          : status::StaysInitialized(pod, status::KubeletMinor(pod.node, inquiry.cluster()));
  const std::array<std::tuple<std::string_view, const model::PodCondition*, bool>, 3> conditions{
      {{"Ready", &pod.ready, ready},
       {"ContainersReady", &pod.containers_ready, derived.containers_ready.holds},
       {"Initialized", &pod.initialized, initialized}}};
  std::vector<verify::Field> wrong;
  for (const auto& [type, said, actual] : conditions) {
    if (inquiry.keeps_compared() && said->status != Truth::kAbsent) {
      inquiry.Compared(PodConditionField(type, *said, actual));
    }
    if (Contradicts(*said, actual)) wrong.push_back(PodConditionField(type, *said, actual));
  }
  if (wrong.empty() || stranded) return;
  if (ready && wrong.size() == 1 && status::IsMarkedByNodeController(pod)) {
    return ReportStuck(pod, derived, inquiry);
  }
  Finding finding = KubeletsFault(rule::kPodConditionsWrong, pod, inquiry);
  for (verify::Field& field : wrong) verify::AddField(finding, std::move(field));
  finding.evidence = ReadinessEvidence(pod, derived);
  if (Contradicts(pod.initialized, initialized)) {
    finding.evidence.push_back(initialized ? "every init container has done its part"
                                           : "it still waits for " +
                                                 NameSymbols(derived.initialized.culprits));
  }
  inquiry.Report(std::move(finding), {StatusDate(pod, inquiry)});
}

void CheckPhase(const Pod& pod, Inquiry& inquiry) {
  if (pod.phase != Phase::kPending && pod.phase != Phase::kRunning) return;
  // Kubelets differ on a pod that is being stopped.
  const Phase actual = pod.meta.deleting() || status::MayReport(pod, pod.phase)
                           ? pod.phase
                           : status::DerivePhase(*pod.spec, pod.containers);
  // A container that we are not shown can keep a pod from running, or from ending.
  if (actual > pod.phase && status::MayHideContainers(pod, inquiry.cluster())) {
    return inquiry.Note(HiddenContainersGap(pod));
  }
  if (actual == pod.phase && !inquiry.keeps_compared()) return;
  const verify::Field field{"status.phase", std::string(model::Name(pod.phase)),
                            std::string(model::Name(actual))};
  inquiry.Compared(field);
  if (actual == pod.phase) return;
  Finding finding = KubeletsFault(rule::kPodPhaseWrong, pod, inquiry);
  verify::AddField(finding, field);
  for (const model::ContainerStatus& container : pod.containers) {
    finding.evidence.push_back(
        fmt::format("container {} is {}", container.name.view(), model::Name(container.state)));
  }
  inquiry.Report(std::move(finding), {StatusDate(pod, inquiry)});
}

}  // namespace

void JudgePod(const Pod& pod, Inquiry& inquiry) {
  const status::Facts facts = inquiry.facts();
  const NodeHealth health = status::HealthOf(pod.node, facts);
  if (health == NodeHealth::kVirtual) {
    return inquiry.CannotTell({"Pod", pod.meta.ns.str(), "foreign", "on a virtual node"});
  }
  if (pod.terminal()) return JudgeEnded(pod, health, inquiry);
  if (health == NodeHealth::kUnknown && pod.ready.holds()) DoubtReadyWithoutNode(pod, inquiry);
  const bool stranded = status::IsStranded(pod, facts);
  if (stranded) ReportStranded(pod, health, inquiry);
  if (!pod.containers.empty()) {
    CheckPhase(pod, inquiry);
    CheckConditions(pod, health, stranded, inquiry);
  } else if (pod.phase == Phase::kRunning || pod.ready.holds()) {
    inquiry.CannotTell({"Pod", pod.meta.ns.str(), "partial", "no container statuses"});
  }
  JudgeAgainstNode(pod, inquiry);
}

}  // namespace truestatus::kinds
