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

const model::PodWitness* WitnessOf(const model::Pod& pod, const Facts& facts) {
  const auto found = facts.cluster.witnesses.find(model::KeyOf(pod));
  if (found == facts.cluster.witnesses.end()) return nullptr;
  const model::PodWitness& witness = found->second;
  const bool same_pod = witness.uid == pod.meta.uid ||
                        witness.uid == pod.meta.annotations[model::annotation::kConfigMirror];
  return same_pod ? &witness : nullptr;
}

bool IsRunning(const model::ContainerStatus* status) {
  return status != nullptr && status->state == model::ContainerState::kRunning;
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
  if (ready && !pod.containers_ready.holds() && MayHideContainers(pod, facts.cluster))
    return reported;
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

bool MayBeStartingContainers(const model::Pod& pod, const Facts& facts) {
  const model::PodWitness* witness = WitnessOf(pod, facts);
  if (witness == nullptr) return false;
  bool unreported = false;
  bool next_to_start = false;
  for (const model::ContainerSpec& spec : pod.spec->containers) {
    const auto seen =
        std::ranges::find(witness->containers, spec.name, &model::ContainerWitness::name);
    const model::ContainerStatus* said = model::FindStatus(pod.containers, spec.name);
    if (seen == witness->containers.end() || !seen->state || IsRunning(said)) continue;
    const bool regular = spec.role == model::ContainerRole::kRegular;
    if (seen->state == model::ContainerState::kRunning) {
      // A word on its readiness shows that the hook is over.
      if (spec.has_post_start_hook && seen->ready == model::Truth::kUnknown) return true;
      unreported = unreported || regular;
    } else if (regular && said != nullptr) {
      next_to_start =
          next_to_start || said->reason == "ContainerCreating" || said->reason == "PodInitializing";
    }
  }
  return unreported && next_to_start;
}

std::vector<const model::ContainerWitness*> ContradictedContainers(const model::Pod& pod,
                                                                   const Facts& facts) {
  std::vector<const model::ContainerWitness*> contradicted;
  const model::PodWitness* witness = WitnessOf(pod, facts);
  if (witness == nullptr) return contradicted;
  for (const model::ContainerWitness& seen : witness->containers) {
    const model::ContainerStatus* said = model::FindStatus(pod.containers, seen.name);
    const bool runs = seen.state ? seen.state == model::ContainerState::kRunning : IsRunning(said);
    const bool differs = IsRunning(said)
                             ? !runs || (said->ready && seen.ready == model::Truth::kFalse) ||
                                   (said->started == model::Truth::kTrue && seen.startup_skipped)
                             : runs && !MayBeStartingContainers(pod, facts);
    if (differs) contradicted.push_back(&seen);
  }
  return contradicted;
}

Readiness ReadinessOf(const model::Pod& pod, const Facts& facts) {
  if (facts.view == View::kCorrected) return CorrectedReadiness(pod, facts);
  return {pod.ready.holds(), pod.ready.since};
}

}  // namespace truestatus::status
