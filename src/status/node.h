#pragma once

#include <cstdint>

#include "status/facts.h"

namespace truestatus::status {

enum class NodeHealth : uint8_t {
  kUnknown,  // The input does not hold the node.
  kVirtual,  // Another program plays the kubelet, by rules of its own.
  kReady,
  kSilent,    // It is still called Ready, but its Lease has run out.
  kNotReady,  // Its kubelet says so.
  kLost,      // Ready is Unknown.
};

NodeHealth HealthOf(const model::Symbol& node, const Facts& facts);

// Null unless the input holds one that has been renewed.
const model::Lease* LeaseOf(const model::Node& node, const model::Cluster& cluster);

// When the Node's heartbeat will be overdue; unset if the input holds no Lease for it.
model::Stamp HeartbeatDue(const model::Node& node, const model::Cluster& cluster);

}  // namespace truestatus::status
