#pragma once

#include <cstdint>
#include <vector>

#include "model/meta.h"

namespace truestatus::model {

enum class TaintEffect : uint8_t { kAny, kNoSchedule, kPreferNoSchedule, kNoExecute };

struct Taint {
  Symbol key;
  Symbol value;
  TaintEffect effect = TaintEffect::kAny;
  Stamp added;

  bool operator==(const Taint&) const = default;
};

struct Toleration {
  Symbol key;
  Operator op = Operator::kIn;  // kIn stands for Equal. Else kExists, kGt or kLt.
  Symbol value;
  TaintEffect effect = TaintEffect::kAny;
};

struct NodeSelectorTerm {
  std::vector<Requirement> labels;  // matchExpressions
  std::vector<Requirement> fields;  // matchFields
};

// What a pod template asks of a node.
struct Placement {
  Symbol node_name;
  Labels node_selector;
  std::optional<std::vector<NodeSelectorTerm>> required_affinity;
  std::vector<Toleration> tolerations;
  bool host_network = false;
};

struct Node {
  static constexpr Kind kKind = Kind::kNode;

  Meta meta;
  std::vector<Taint> taints;
  Condition ready;
  Symbol kubelet_version;
};

struct Lease {
  static constexpr Kind kKind = Kind::kLease;

  Meta meta;
  Symbol holder;
  Stamp acquired;
  Stamp renewed;
  Seconds duration{0};

  // `renewed` is by its holder's clock, which may be slow. managedFields are by the API server's.
  Stamp stamped() const { return renewed ? std::max(renewed, meta.spec_written) : Stamp(); }
  // Its holder renews it at least once in this time.
  Seconds renewal_period() const { return duration / 4 + Seconds{2}; }
};

inline constexpr std::string_view kNodeLeaseNamespace = "kube-node-lease";
inline constexpr std::string_view kSystemNamespace = "kube-system";
inline constexpr std::string_view kControllerManagerLease = "kube-controller-manager";

}  // namespace truestatus::model
