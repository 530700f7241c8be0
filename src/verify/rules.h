#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace truestatus::verify {

// These names are stable. Each has a page in docs/rules/.
namespace rule {
inline constexpr std::string_view kNodeReadyWithoutHeartbeat = "node-ready-without-heartbeat";
inline constexpr std::string_view kContainerStateStale = "container-state-stale";
inline constexpr std::string_view kPodStuckNotReady = "pod-stuck-not-ready";
inline constexpr std::string_view kPodReadyOnDeadNode = "pod-ready-on-dead-node";
inline constexpr std::string_view kPodTerminalButReady = "pod-terminal-but-ready";
inline constexpr std::string_view kPodConditionsWrong = "pod-conditions-wrong";
inline constexpr std::string_view kPodPhaseWrong = "pod-phase-wrong";
inline constexpr std::string_view kStaticPodMismatch = "static-pod-mismatch";
inline constexpr std::string_view kPodOnlyOnNode = "pod-only-on-node";
inline constexpr std::string_view kReplicaSetStatusWrong = "replicaset-status-wrong";
inline constexpr std::string_view kReplicationControllerStatusWrong =
    "replicationcontroller-status-wrong";
inline constexpr std::string_view kDeploymentStatusWrong = "deployment-status-wrong";
inline constexpr std::string_view kDeploymentScaleIgnored = "deployment-scale-ignored";
inline constexpr std::string_view kDaemonSetStatusWrong = "daemonset-status-wrong";
inline constexpr std::string_view kStatefulSetStatusWrong = "statefulset-status-wrong";
inline constexpr std::string_view kJobStatusWrong = "job-status-wrong";
inline constexpr std::string_view kJobPodsUncounted = "job-pods-uncounted";
inline constexpr std::string_view kJobNotFinished = "job-not-finished";
inline constexpr std::string_view kJobFinishedButReady = "job-finished-but-ready";
inline constexpr std::string_view kPdbStatusWrong = "pdb-status-wrong";
inline constexpr std::string_view kSpecNotObserved = "spec-not-observed";
inline constexpr std::string_view kHpaCountStale = "hpa-count-stale";
inline constexpr std::string_view kEndpointsWrong = "endpoints-wrong";
inline constexpr std::string_view kEndpointSliceWrong = "endpointslice-wrong";
inline constexpr std::string_view kEndpointSliceMirrorWrong = "endpointslice-mirror-wrong";
inline constexpr std::string_view kEndpointSliceLeftover = "endpointslice-leftover";
}  // namespace rule

struct Rule {
  std::string_view name;
  std::string_view summary;
  bool nudge_helps = true;  // Making the owner look again can end it.
};

// Lowest hop first.
std::span<const Rule> AllRules();
const Rule* FindRule(std::string_view name);

}  // namespace truestatus::verify
