#include "explain/reason.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "explain/container.h"
#include "explain/warnings.h"
#include "status/pod.h"
#include "status/refusal.h"

namespace truestatus::explain {
namespace {

using model::Pod;
using status::Facts;
using status::Shortfall;

// "0/3 nodes are available: 1 Insufficient cpu", less what the scheduler adds about preemption.
std::string SchedulerVerdict(std::string_view message) {
  for (const std::string_view tail : {" no new claims to deallocate", " preemption: "}) {
    message = message.substr(0, message.find(tail));
  }
  while (message.ends_with('.') || message.ends_with(',')) message.remove_suffix(1);
  return std::string(message);
}

Reason Unscheduled(const Pod& pod) {
  const model::Condition& scheduled = model::FindCondition(pod.other_conditions, "PodScheduled");
  if (scheduled.reason == "SchedulingGated") {
    return {.why = Why::kSchedulingGate, .summary = "a scheduling gate holds it back"};
  }
  if (scheduled.status != model::Truth::kFalse) {
    return {.why = Why::kNotScheduled, .summary = "no scheduler has looked at it yet"};
  }
  const std::string verdict = SchedulerVerdict(scheduled.message.view());
  return {.why = Why::kUnschedulable,
          .summary = verdict.empty() ? "unschedulable" : "unschedulable: " + verdict};
}

std::optional<Reason> NodeTrouble(const Pod& pod, const Facts& facts) {
  const status::NodeHealth health = status::HealthOf(pod.node, facts);
  if (!IsAiling(health)) return {};
  const model::Node* node = facts.cluster.FindNode(pod.node);
  std::string detail = pod.node.str() + " sends no heartbeat";
  if (node != nullptr && health != status::NodeHealth::kSilent) {
    detail = fmt::format("{} is Ready={}", pod.node.view(), model::Name(node->ready.status));
    if (node->ready.since) detail += " for " + AgeOf(node->ready.since, facts.now);
    if (!node->ready.message.empty()) detail += fmt::format(" ({})", node->ready.message.view());
  }
  return Reason{.why = Why::kNodeNotReady, .summary = "its node is not ready", .detail = detail};
}

// Of the containers that hold the pod back, the first that does more than wait for its turn.
Reason ContainerTrouble(const Pod& pod, const status::DerivedCondition& condition,
                        const Facts& facts) {
  std::optional<Reason> found;
  for (const model::ContainerSpec& container : pod.spec->containers) {
    if (std::ranges::count(condition.culprits, container.name) == 0) continue;
    Reason reason = WhyContainerNotReady(pod, container, facts);
    if (reason.why != Why::kStarting) return reason;
    if (!found) found = std::move(reason);
  }
  return found.value_or(Reason{.summary = "its kubelet has not reported on its containers yet"});
}

Reason ClosedGate(const Pod& pod, const model::Symbol& gate) {
  const model::Condition& condition = model::FindCondition(pod.other_conditions, gate.view());
  const bool absent = condition.status == model::Truth::kAbsent;
  return {.why = Why::kClosedGate,
          .summary = fmt::format("readiness gate {} is {}", gate.view(),
                                 absent ? "not set" : model::Name(condition.status)),
          .detail = condition.message.empty() ? condition.reason.str() : condition.message.str()};
}

Reason NotReady(const Pod& pod, const Facts& facts) {
  if (pod.node.empty()) return Unscheduled(pod);
  // What a lost node last said of its containers is no longer news.
  if (std::optional<Reason> trouble = NodeTrouble(pod, facts)) return *std::move(trouble);
  const status::PodConditions derived = status::DeriveConditions(pod);
  if (!derived.initialized.holds) return ContainerTrouble(pod, derived.initialized, facts);
  if (!derived.containers_ready.holds) {
    return ContainerTrouble(pod, derived.containers_ready, facts);
  }
  if (!derived.ready.culprits.empty()) return ClosedGate(pod, derived.ready.culprits.front());
  if (pod.ready.holds()) {
    return {.why = Why::kExited, .summary = "its node says that its containers are not ready"};
  }
  const bool node_unread = status::HealthOf(pod.node, facts) == status::NodeHealth::kUnknown;
  return {.why = Why::kStuckNotReady,
          .summary = "its containers are ready, but it says Ready=False, so it gets no traffic",
          .detail = fmt::format("the kubelet on {} has not put that right{}", pod.node.view(),
                                node_unread ? ", or that node is down" : "")};
}

Reason Ended(const Pod& pod) {
  if (pod.phase == model::Phase::kSucceeded) {
    return {.why = Why::kCompleted, .summary = "it has completed"};
  }
  Reason reason{.why = Why::kFailed, .summary = "it has failed"};
  if (!pod.reason.empty()) {
    reason.summary += fmt::format(" ({})", pod.reason.view());
    reason.detail = Trim(pod.message.view());
    return reason;
  }
  for (const model::ContainerSpec& container : pod.spec->containers) {
    const model::ContainerStatus* state = model::FindStatus(pod.containers, container.name);
    if (state == nullptr || state->exit_code.value_or(0) == 0) continue;
    reason.summary += fmt::format(": {} {}", ContainerLabel(container), ContainerStateText(state));
    break;
  }
  return reason;
}

Reason Terminating(const Pod& pod, const Facts& facts) {
  std::vector<std::string> details{"deleted " + AgeOf(pod.meta.deleted, facts.now) + " ago"};
  const model::Condition& target = model::FindCondition(pod.other_conditions, "DisruptionTarget");
  if (target.holds()) details.front() += fmt::format(" ({})", target.reason.view());
  if (const std::optional<Reason> trouble = NodeTrouble(pod, facts)) {
    details.push_back(trouble->detail);
  }
  std::vector<std::string> finalizers;
  for (const model::Label& finalizer : pod.meta.finalizers)
    finalizers.emplace_back(finalizer.first);
  std::string summary = pod.terminal() ? "it is deleted and has stopped" : "it is terminating";
  if (!finalizers.empty()) {
    summary += fmt::format(", and is held by the finalizer{} {}", finalizers.size() > 1 ? "s" : "",
                           Join(finalizers, ", "));
  }
  return {.why = Why::kTerminating, .summary = summary, .detail = Join(details, "; ")};
}

Reason NotYetAvailable(const status::Share& share, Time now) {
  return {.why = Why::kNotYetAvailable,
          .summary = "it is ready, and waits out minReadySeconds",
          .detail = share.available_at
                        ? "available in " + FormatAge(share.available_at.time() - now)
                        : "its Ready condition has no time to count from"};
}

// `pods "web-x" is forbidden: exceeded quota: …` names another pod at each try.
std::string WithoutPodName(std::string_view message) {
  constexpr std::string_view kForbidden = "is forbidden: ";
  const size_t found = message.find(kForbidden);
  return std::string(found == std::string_view::npos ? message
                                                     : message.substr(found + kForbidden.size()));
}

std::string PastRefusal(const status::CreateRefusal& found, Time now) {
  const std::string by = found.refusal.str();
  return fmt::format("a pod was turned away {}{}, but {}",
                     found.when ? AgeOf(found.when, now) + " ago" : "earlier",
                     by.empty() || found.by_quota() ? "" : " (" + by + ")", found.outdated);
}

}  // namespace

std::string_view Name(Why why) {
  constexpr std::array<std::string_view, static_cast<size_t>(Why::kNotCreated) + 1> kNames{
      "unschedulable",  "scheduling-gate", "not-scheduled",     "image-pull",    "cannot-start",
      "crash-loop",     "exited",          "starting",          "failing-probe", "closed-gate",
      "node-not-ready", "stuck-not-ready", "not-yet-available", "terminating",   "completed",
      "failed",         "not-selected",    "shadowed",          "misscheduled",  "node-gone",
      "evicting",       "no-address",      "no-port",           "quota",         "create-refused",
      "not-created"};
  return kNames[static_cast<size_t>(why)];
}

std::optional<Reason> WhyNotServing(const Pod& pod, const Facts& facts) {
  if (pod.terminal() && pod.meta.finalizers.empty()) return Ended(pod);
  if (pod.meta.deleting()) return Terminating(pod, facts);
  Facts corrected = facts;
  corrected.view = status::View::kCorrected;
  if (pod.ready.holds() && status::ReadinessOf(pod, corrected).ready) return {};
  return NotReady(pod, facts);
}

std::optional<Reason> WhyNotCounted(const status::Share& share, const Facts& facts) {
  const Pod& pod = *share.pod;
  switch (share.shortfall) {
    case Shortfall::kNotSelected:
      return Reason{Why::kNotSelected, "its labels no longer match its owner's selector"};
    case Shortfall::kForeignName:
      return Reason{Why::kNotSelected, "it is not named as a member of the StatefulSet"};
    case Shortfall::kMisscheduled:
      return Reason{Why::kMisscheduled, "the DaemonSet should not run on its node",
                    NodeTrouble(pod, facts).value_or(Reason{}).detail};
    case Shortfall::kNodeGone:
      return Reason{Why::kNodeGone, "its node no longer exists", pod.node.str()};
    case Shortfall::kDisrupted:
      return Reason{Why::kEvicting, "its eviction has been granted"};
    case Shortfall::kNoPort:
      return Reason{Why::kNoPort, "it has none of the ports that the Service names"};
    default:
      break;
  }
  // These say more than the shortfalls below, and hold even where the pod is counted.
  if (std::optional<Reason> reason = WhyNotServing(pod, facts)) return reason;
  switch (share.shortfall) {
    case Shortfall::kNotYetAvailable:
      return NotYetAvailable(share, facts.now);
    case Shortfall::kShadowed:
      return Reason{Why::kShadowed, "an older pod still stands for its node"};
    case Shortfall::kNoAddress:
      return Reason{Why::kNoAddress, "it has no IP address that the Service can use"};
    default:
      return {};
  }
}

Reason WhyNotCreated(const model::Meta& owner, std::span<const model::Condition> conditions,
                     const Facts& facts) {
  const std::optional<status::CreateRefusal> found =
      status::FindCreateRefusal(owner, conditions, facts);
  if (found && found->outdated.empty()) {
    const std::string false_usage = status::FalseUsageBehind(found->refusal, owner.ns, facts);
    const model::Stamp refused =
        model::Earliest(found->when, model::FindCondition(conditions, "ReplicaFailure").since);
    if (!false_usage.empty()) {
      return {.why = Why::kQuota,
              .summary = "refused by a quota whose status.used is false",
              .detail = false_usage + "; its controller should recount within five minutes",
              .refusal = found->refusal,
              .refused = refused,
              .false_usage = true};
    }
    return {.why = found->by_quota() ? Why::kQuota : Why::kCreateRefused,
            .summary = found->by_quota() ? "refused by quota" : "refused by the API server",
            .detail = WithoutPodName(Trim(found->message.view())),
            .hopeless = true,
            .refusal = found->refusal,
            .refused = refused};
  }
  if (const auto spent = status::ExhaustedQuotas(owner.ns, facts.cluster); !spent.empty()) {
    return {
        .why = Why::kQuota, .summary = "probably refused by quota", .detail = Join(spent, "; ")};
  }
  return {.why = Why::kNotCreated,
          .summary = "not created yet",
          .detail = found ? PastRefusal(*found, facts.now) : EventsUnread(facts.cluster, owner.ns)};
}

}  // namespace truestatus::explain
