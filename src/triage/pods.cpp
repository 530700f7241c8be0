#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "kinds/deployment/deployment.h"
#include "kinds/standing.h"
#include "triage/tracer.h"

namespace truestatus::triage {
namespace {

using explain::Why;

// A container that ran for less than this since its last restart may be about to crash again.
constexpr Seconds kBetweenCrashes{60};

model::Stamp TroubledSince(const model::Pod& pod) {
  if (!pod.ready.holds() && pod.ready.since) return pod.ready.since;
  return pod.node.empty() ? pod.meta.created : std::max(pod.meta.created, pod.status_changed);
}

// It has been ready since its containers started, so it is not merely slow to start.
bool HasRelapsed(const model::Pod& pod) {
  return pod.phase == model::Phase::kRunning &&
         std::ranges::all_of(pod.containers, [&](const model::ContainerStatus& state) {
           return state.since && state.since.After(Seconds{2}) < pod.containers_ready.since;
         });
}

std::string UnpulledImage(const model::Pod& pod) {
  for (const model::ContainerStatus& state : pod.containers) {
    const std::string_view reason = state.reason.view();
    if (reason.find("Image") != std::string_view::npos || reason == "RegistryUnavailable")
      return state.image.str();
  }
  return "";
}

// "0/3 nodes are available: 2 Insufficient cpu, 1 node(s) had untolerated taint {…}"
std::string AdviceOnScheduling(std::string_view verdict) {
  const auto says = [&](const char* words) { return verdict.find(words) != std::string::npos; };
  if (says("Insufficient") || says("Too many pods")) return "Add a node, or ask for less.";
  if (says("PersistentVolumeClaim") || says("persistentvolumeclaim")) return "Look at its claims.";
  if (says("volume")) return "Its volume must be within reach of a node that fits it.";
  if (says("free ports")) return "Free the host port, or add a node.";
  return "Compare its node selector, affinity and tolerations with the nodes.";
}

}  // namespace

Key WorkloadOf(const model::Pod& pod, const model::Cluster& cluster) {
  const std::optional<Key> owner = cluster.OwnerOf(pod.meta);
  if (owner && owner->kind != model::Node::kKind) {
    const std::optional<Key> above = cluster.OwnerOf(*cluster.FindMeta(*owner));
    return above && !above->kind->custom ? *above : *owner;
  }
  // Some dumps have Deployments and no ReplicaSets.
  const std::string_view set = pod.meta.owner.name.view();
  const auto* deployment =
      cluster.Find<kinds::Deployment>(pod.meta.ns, model::Symbol(set.substr(0, set.rfind('-'))));
  return pod.meta.owner.kind == "ReplicaSet" && deployment != nullptr &&
                 deployment->selector.Matches(pod.meta.labels)
             ? model::KeyOf(*deployment)
             : model::KeyOf(pod);
}

Trail Tracer::OfPod(const model::Pod& pod) {
  const Key key = model::KeyOf(pod);
  if (pod.phase == model::Phase::kSucceeded || (pod.terminal() && false_statuses_.contains(key)))
    return {};
  if (pod.terminal()) {
    const explain::Standing standing = kinds::StandingOfFailedPod(pod);
    return Blame(pod.meta.owner ? pod.meta.owner.uid.str() : IdOf(key),
                 {.code = standing.code,
                  .object = key,
                  .summary = explain::WhyNotServing(pod, facts_)->summary,
                  .detail = standing.detail,
                  .since = pod.status_changed,
                  .advice = "It stays until it is deleted.",
                  .kubectl = Kubectl("describe", key),
                  .crash = standing.crash});
  }
  // Its own status may well still say Ready.
  Trail trail = OfAilingNode(pod.node);
  const std::optional<explain::Reason> reason = explain::WhyNotServing(pod, facts_);
  if (trail.causes.empty() && reason &&
      !(reason->why == Why::kStuckNotReady && false_statuses_.contains(key))) {
    trail = OfClaimsOf(pod);
    Cause cause{
        .code = std::string(Name(reason->why)),
        .object = WorkloadOf(pod, cluster_),
        .summary = reason->summary,
        .detail = reason->detail.starts_with("for ") ? "" : reason->detail,  // `since` says that.
        .since = TroubledSince(pod),
        .kubectl = Kubectl("describe", key)};
    if (trail.causes.empty() && !trail.young) {
      trail = pod.node.empty() ? OfUnscheduled(pod, std::move(cause))
                               : OfContainers(pod, *reason, std::move(cause));
    }
  }
  trail.impact = Impact::kDegraded;
  return trail;
}

Trail Tracer::OfUnscheduled(const model::Pod& pod, Cause cause) {
  if (Trail node = OfAilingNode(pod.wanted_node); !node.causes.empty()) return node;
  if (cause.code == Name(Why::kUnschedulable)
          ? IsKnownToBeYoung(cause.since)
          : IsYoung(cause.since, cause.code == Name(Why::kSchedulingGate))) {
    return {.young = true};
  }
  std::string identity = pod.meta.owner ? pod.meta.owner.uid.str() : IdOf(cause.object);
  if (cause.code == Name(Why::kNotScheduled)) {
    cause.advice = "See that the scheduler in its spec.schedulerName runs.";
  } else if (cause.code == Name(Why::kSchedulingGate)) {
    cause.advice = "Whoever set the gate must lift it.";
  } else {
    cause.advice = AdviceOnScheduling(cause.summary);
    // Want of room is the cluster's trouble. A selector that fits no node is the workload's own.
    const bool full = cause.advice.starts_with("Add a node") &&
                      cause.summary.find("didn't match") == std::string::npos;
    if (full) identity = cause.summary;
    // The scheduler stops at the taint, so whether the pod would fit there is not known.
    if (cause.summary.find("taint") != std::string::npos && !AilingNodes().empty())
      cause.detail = fmt::format(
          "it may or may not fit {}, which is not ready",
          AilingNodes().size() == 1 ? AilingNodes().front() : "one of " + NameSome(AilingNodes()));
  }
  return Blame(identity, std::move(cause));
}

Trail Tracer::OfContainers(const model::Pod& pod, const explain::Reason& reason, Cause cause) {
  const explain::Standing standing = kinds::StandingOfPod(builder_, pod, reason);
  // Pods whose owner was not read are still alike.
  const bool by_reference =
      cause.object.kind == model::Pod::kKind && pod.meta.owner && pod.meta.owner.kind != "Node";
  const std::string owner = by_reference ? pod.meta.owner.uid.str() : IdOf(cause.object);
  const model::ContainerStatus* crashed =
      standing.crash ? model::FindStatus(pod.containers, standing.crash->container) : nullptr;
  const bool between_crashes = crashed != nullptr && standing.crash->previous &&
                               crashed->restart_count > 1 &&
                               crashed->since.After(kBetweenCrashes) > facts_.now;
  if (crashed != nullptr && (reason.why == Why::kCrashLoop || between_crashes)) {
    if (crashed->restart_count < 2 && IsYoung(cause.since)) return {.young = true};
    cause.code = Name(Why::kCrashLoop);
    if (reason.why != Why::kCrashLoop) {
      cause.summary = fmt::format("container {} keeps exiting, last with code {}",
                                  crashed->name.view(), crashed->exit_code.value_or(0));
      cause.detail = Count(crashed->restart_count, "restart");
    }
    if (crashed->exit_reason == "OOMKilled")
      cause.advice = "It ran out of memory: raise its limit, or find what takes so much.";
    cause.crash = standing.crash;
    cause.kubectl = Kubectl("logs", model::KeyOf(pod));
    cause.kubectl.insert(cause.kubectl.end(), {"-c", crashed->name.str()});
    if (standing.crash->previous) cause.kubectl.emplace_back("--previous");
    return Blame(owner + "/" + crashed->name.str(), std::move(cause));
  }
  if (reason.why == Why::kStuckNotReady && IsYoung(cause.since)) return {.young = true};
  const bool routine = reason.why != Why::kImagePull && reason.why != Why::kCannotStart &&
                       reason.why != Why::kStuckNotReady && !HasRelapsed(pod);
  if (standing.state != explain::State::kFailed &&
      (routine ? IsYoung(cause.since, routine) : IsKnownToBeYoung(cause.since)))
    return {.young = true};
  std::string identity = owner + " " + cause.summary;
  if (reason.why == Why::kImagePull) {
    const std::string image = UnpulledImage(pod);
    if (!image.empty()) cause.summary = fmt::format("image {} cannot be pulled", image);
    identity = image.empty() ? owner : image;
    cause.advice = "Check its name and tag, the registry, and the pull secret.";
  } else if (standing.code.starts_with("missing-")) {
    // `… secret "db" not found`
    const std::vector<std::string_view> quoted = Split(standing.detail, '"');
    const std::string type = standing.code.substr(standing.code.find('-') + 1);
    cause.code = standing.code;
    identity = cause.summary = fmt::format("the kubelet finds no {}/{} in {}", type,
                                           quoted[quoted.size() - 2], pod.meta.ns.view());
    cause.detail.clear();
    cause.kubectl.clear();
    cause.advice = "Create it, and the kubelet tries again by itself.";
  } else if (reason.why == Why::kFailingProbe) {
    identity = owner;
    cause.kubectl = Kubectl("logs", model::KeyOf(pod));
    cause.kubectl.emplace_back("--all-containers");
  } else if (reason.why == Why::kStuckNotReady && pod.blames_hidden_container) {
    cause.code = "own-word";
    cause.summary = "it waits for a container that its spec does not show";
    cause.detail.clear();
  } else if (reason.why == Why::kClosedGate) {
    identity = cause.summary;
    cause.advice = "Look at the controller that sets that condition.";
  }
  return Blame(identity, std::move(cause));
}

}  // namespace truestatus::triage
