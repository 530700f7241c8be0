#include "kinds/pod/pod.h"

#include "kinds/describe.h"
#include "verify/rules.h"

namespace truestatus::kinds {
namespace {

void JudgePodOrPhantom(const model::ObjectKey& key, Inquiry& inquiry) {
  const model::Cluster& cluster = inquiry.cluster();
  if (const auto* pod = cluster.Find<model::Pod>(key.ns, key.name)) {
    inquiry.Begin(key.kind, pod->meta);
    JudgePod(*pod, inquiry);
  }
  if (const auto phantom = cluster.phantom_pods.find(key); phantom != cluster.phantom_pods.end()) {
    inquiry.Begin(key.kind, phantom->second.meta);
    JudgePhantom(phantom->second, inquiry);
  }
}

Nudges NudgesOfPod(const Finding& finding, const model::Cluster& /*cluster*/) {
  return {{finding.object.key,
           "It refreshes the kubelet's copy of the pod, so the kubelet sees the difference "
           "and writes its own status again."}};
}

Standing StandingOfLonePod(TreeBuilder& builder, const model::Pod& pod) {
  if (pod.phase == model::Phase::kFailed) return StandingOfFailedPod(pod);
  if (pod.terminal()) return {.code = "complete", .summary = "it has completed", .final = true};
  const std::optional<explain::Reason> reason = explain::WhyNotServing(pod, builder.facts());
  return reason ? StandingOfPod(builder, pod, *reason)
                : Standing{State::kDone, "ready", "it is ready"};
}

}  // namespace

model::Descriptor DescribePod() {
  return Describe<model::Pod>(
      {.read = ReadPod,
       .captured = R"({
  "spec": {
    "nodeName": 1, "restartPolicy": 1, "hostNetwork": 1, "readinessGates": 1,
    "affinity": "affinity", "initContainers": "container", "containers": "container",
    "activeDeadlineSeconds": 1, "priorityClassName": 1, "resources": "resources", "overhead": 1,
    "volumes": {"name": 1, "persistentVolumeClaim": {"claimName": 1}, "ephemeral": {}}},
  "status": {
    "phase": 1, "reason": 1, "resize": 1, "podIP": 1, "podIPs": 1, "conditions": "conditions",
    "initContainerStatuses": "containerStatus", "containerStatuses": "containerStatus"}})",
       .shape = Shape{.parts = Shape::Parts::kSpecAndStatusThatStartsEmpty,
                      .last_field = "status.phase",
                      .marks = {"spec.containers"},
                      .rank = 4}},
      {.edges = Edges{{Relation::kNames, model::Node::kKind, Role::kFact},
                      {.relation = Relation::kNames,
                       .to = model::Lease::kKind,
                       .role = Role::kFact,
                       .cached = false,
                       .ns = model::kNodeLeaseNamespace}},
       .rules = Rules{{rule::kContainerStateStale, "A container's status is not what its node sees",
                       kNoNudgeHelps},
                      {rule::kPodStuckNotReady,
                       "A healthy pod is left Ready=False on a node that is back"},
                      {verify::rule::kPodReadyOnDeadNode,
                       "A pod is left Ready on a node that is not", kNoNudgeHelps},
                      {rule::kPodTerminalButReady, "A pod that has ended is still Ready"},
                      {rule::kPodConditionsWrong,
                       "A pod's conditions contradict its containers or gates"},
                      {rule::kPodPhaseWrong, "A pod's phase contradicts its containers"},
                      {rule::kStaticPodMismatch,
                       "A kubelet's /pods contradicts a static pod's mirror", kNoNudgeHelps},
                      {rule::kPodOnlyOnNode,
                       "A kubelet runs a pod that the API server does not have", kNoNudgeHelps}},
       .judge = JudgePodOrPhantom,
       .explain = explain::ExplainPod,
       .standing = StandingOfLonePod,
       .nudges = NudgesOfPod,
       .effect = kNoEffect,
       .controller = "kubelet",
       .can_contradict_itself = true});
}

}  // namespace truestatus::kinds
