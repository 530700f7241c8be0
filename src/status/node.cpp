#include "status/node.h"

#include <algorithm>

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

}  // namespace

const model::Lease* LeaseOf(const model::Node& node, const model::Cluster& cluster) {
  static const model::Symbol kNamespace(model::kNodeLeaseNamespace);
  const auto* lease = cluster.Find<model::Lease>(kNamespace, node.meta.name);
  return lease != nullptr && lease->renewed ? lease : nullptr;
}

model::Stamp HeartbeatDue(const model::Node& node, const model::Cluster& cluster) {
  const model::Lease* lease = LeaseOf(node, cluster);
  if (lease == nullptr) return {};
  return std::max({cluster.heartbeats.LastHeard(*lease), node.ready.updated, node.ready.since})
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
  const model::Lease* lease = LeaseOf(*node, facts.cluster);
  const bool silent =
      lease != nullptr && facts.leases_read &&
      HeartbeatDue(*node, facts.cluster) <= model::Earliest(facts.now, facts.leases_read) &&
      facts.cluster.heartbeats.InDoubtUntil(*lease) <= facts.leases_read &&
      lease->meta.resource_version <= facts.alive_after_version;
  return silent ? NodeHealth::kSilent : NodeHealth::kReady;
}

}  // namespace truestatus::status
