#include "verify/rules.h"

#include <array>

namespace truestatus::verify {
namespace {

constexpr bool kNoNudge = false;

constexpr auto kRules = std::to_array<Rule>({
    {rule::kNodeReadyWithoutHeartbeat, "A node is called Ready long after its last heartbeat",
     kNoNudge},
    {rule::kContainerStateStale, "A container's status is not what its node sees", kNoNudge},
    {rule::kPodStuckNotReady, "A healthy pod is left Ready=False on a node that is back"},
    {rule::kPodReadyOnDeadNode, "A pod is left Ready on a node that is not", kNoNudge},
    {rule::kPodTerminalButReady, "A pod that has ended is still Ready"},
    {rule::kPodConditionsWrong, "A pod's conditions contradict its containers or gates"},
    {rule::kPodPhaseWrong, "A pod's phase contradicts its containers"},
    {rule::kStaticPodMismatch, "A kubelet's /pods contradicts a static pod's mirror", kNoNudge},
    {rule::kPodOnlyOnNode, "A kubelet runs a pod that the API server does not have", kNoNudge},
    {rule::kReplicaSetStatusWrong, "A ReplicaSet miscounts its pods"},
    {rule::kReplicationControllerStatusWrong, "A ReplicationController miscounts its pods"},
    {rule::kDeploymentStatusWrong, "A Deployment's status does not follow its ReplicaSets"},
    {rule::kDeploymentScaleIgnored, "A Deployment's ReplicaSets do not follow its size"},
    {rule::kDaemonSetStatusWrong, "A DaemonSet miscounts its nodes or pods"},
    {rule::kStatefulSetStatusWrong,
     "A StatefulSet miscounts its pods, or names the wrong revision"},
    {rule::kJobStatusWrong, "A Job miscounts its pods, or is wrong about being suspended"},
    {rule::kJobPodsUncounted, "A Job never finishes counting pods that have ended"},
    {rule::kJobNotFinished, "A Job with nothing left to wait for is not marked finished"},
    {rule::kJobFinishedButReady, "A finished Job still counts active or ready pods", kNoNudge},
    {rule::kPdbStatusWrong, "A PodDisruptionBudget miscounts its pods, or what it allows"},
    {rule::kSpecNotObserved, "A controller has not taken up an object's spec"},
    {rule::kHpaCountStale, "An autoscaler's count stays apart from its target's", kNoNudge},
    {rule::kEndpointsWrong, "An Endpoints object does not match the Service's pods"},
    {rule::kEndpointSliceWrong, "An EndpointSlice does not match the Service's pods"},
    {rule::kEndpointSliceMirrorWrong, "A mirrored EndpointSlice does not match its Endpoints"},
    {rule::kEndpointSliceLeftover, "A slice that nothing maintains offers a dead pod", kNoNudge},
});

}  // namespace

std::span<const Rule> AllRules() { return kRules; }

const Rule* FindRule(std::string_view name) {
  for (const Rule& rule : kRules) {
    if (rule.name == name) return &rule;
  }
  return nullptr;
}

}  // namespace truestatus::verify
