#include <algorithm>

#include "status/pod.h"

namespace truestatus::status {
namespace {

// The node lifecycle controller's default patience: 40 s, and 50 s from 1.32.
constexpr Seconds kNodeMonitorGrace{50};

bool IsVirtual(const model::Node& node) {
  const std::string_view type = node.meta.labels["type"];
  return type == "virtual-kubelet" || type == "kwok" ||
         std::ranges::any_of(node.taints, [](const model::Taint& taint) {
           return taint.key == "virtual-kubelet.io/provider" || taint.key == "kwok.x-k8s.io/node";
         });
}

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

model::Stamp HeartbeatDue(const model::Node& node, const model::Cluster& cluster) {
  static const model::Symbol kNamespace(model::kNodeLeaseNamespace);
  const auto* lease = cluster.Find<model::Lease>(kNamespace, node.meta.name);
  if (lease == nullptr || !lease->renewed) return {};
  return std::max({lease->renewed, node.ready.updated, node.ready.since})
      .After(std::max(kNodeMonitorGrace, lease->duration));
}

NodeHealth HealthOf(const model::Symbol& node_name, const Facts& facts) {
  const model::Node* node = facts.cluster.FindNode(node_name);
  if (node == nullptr || model::IsRedacted(node_name.view())) return NodeHealth::kUnknown;
  if (IsVirtual(*node)) return NodeHealth::kVirtual;
  switch (node->ready.status) {
    case model::Truth::kAbsent:
      return NodeHealth::kUnknown;
    case model::Truth::kFalse:
      return NodeHealth::kNotReady;
    case model::Truth::kUnknown:
      return NodeHealth::kLost;
    case model::Truth::kTrue:
      break;
  }
  const model::Stamp due = HeartbeatDue(*node, facts.cluster);
  return due && due <= model::Earliest(facts.now, facts.leases_read) ? NodeHealth::kSilent
                                                                     : NodeHealth::kReady;
}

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
