#include <algorithm>

#include "status/pod.h"

namespace truestatus::status {
namespace {

// When the last thing that Ready waits for came true.
model::Stamp ReadyFrom(const model::Pod& pod) {
  model::Stamp since = pod.containers_ready.since;
  for (const model::ContainerStatus& container : pod.containers) {
    since = std::max(since, container.since);
  }
  for (const model::Symbol& gate : pod.spec->readiness_gates) {
    since = std::max(since, model::FindCondition(pod.other_conditions, gate.view()).since);
  }
  return since;
}

Readiness CorrectedReadiness(const model::Pod& pod, const Facts& facts) {
  const Readiness reported{pod.ready.holds(), pod.ready.since};
  const NodeHealth health = HealthOf(pod.node, facts);
  if (pod.terminal() || IsStranded(pod, facts)) return {false, pod.ready.since};
  if (pod.containers.empty() || health == NodeHealth::kVirtual) return reported;
  const bool ready =
      DeriveConditions(pod).ready.holds && ContradictedContainers(pod, facts).empty();
  if (ready == reported.ready) return reported;
  // Only a live kubelet can vouch for its containers.
  if (ready && (health != NodeHealth::kReady || pod.meta.deleting())) return reported;
  return {ready, ready ? ReadyFrom(pod) : pod.status_changed};
}

}  // namespace

bool IsStranded(const model::Pod& pod, const Facts& facts) {
  const model::Node* node = facts.cluster.FindNode(pod.node);
  if (!pod.ready.holds() || pod.terminal() || node == nullptr || node->ready.holds()) return false;
  const NodeHealth health = HealthOf(pod.node, facts);
  // A kubelet whose network plugin is not up yet calls its node NotReady, and then rightly calls
  // its host-network pods Ready.
  return health == NodeHealth::kLost ||
         (health == NodeHealth::kNotReady && pod.ready.since < node->ready.since);
}

bool IsMarkedByNodeController(const model::Pod& pod) {
  return pod.ready.status == model::Truth::kFalse &&
         (pod.ready.reason.empty() || pod.ready.reason == "NodeNotReady");
}

std::vector<const model::ContainerWitness*> ContradictedContainers(const model::Pod& pod,
                                                                   const Facts& facts) {
  std::vector<const model::ContainerWitness*> contradicted;
  const auto found = facts.cluster.witnesses.find(model::KeyOf(pod));
  if (found == facts.cluster.witnesses.end()) return contradicted;
  const model::PodWitness& witness = found->second;
  const bool same_pod = witness.uid == pod.meta.uid ||
                        witness.uid == pod.meta.annotations[model::annotation::kConfigMirror];
  if (!same_pod) return contradicted;
  for (const model::ContainerWitness& seen : witness.containers) {
    const model::ContainerStatus* said = model::FindStatus(pod.containers, seen.name);
    const bool said_running = said != nullptr && said->state == model::ContainerState::kRunning;
    const bool runs = seen.state ? seen.state == model::ContainerState::kRunning : said_running;
    if (runs != said_running || (runs && said->ready && seen.ready == model::Truth::kFalse)) {
      contradicted.push_back(&seen);
    }
  }
  return contradicted;
}

Readiness ReadinessOf(const model::Pod& pod, const Facts& facts) {
  if (facts.view == View::kCorrected) return CorrectedReadiness(pod, facts);
  return {pod.ready.holds(), pod.ready.since};
}

}  // namespace truestatus::status
