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

struct Node {
  static constexpr KindInfo kInfo{.name = "Node",
                                  .api_version = "v1",
                                  .plural = "nodes",
                                  .short_name = "no",
                                  .namespaced = false};
  static constexpr Kind kKind{kInfo};

  Meta meta;
  std::vector<Taint> taints;
  Condition ready;
  Symbol kubelet_version;
  bool has_spec = false;  // Without one, the lack of a taint means nothing.
  bool unschedulable = false;
  std::vector<Symbol> troubles;  // The conditions other than Ready that are True.
  std::vector<Symbol> volumes_attached;
  std::vector<Symbol> volumes_in_use;
};

struct Lease {
  static constexpr KindInfo kInfo{.name = "Lease",
                                  .api_version = "coordination.k8s.io/v1",
                                  .plural = "leases",
                                  .judged = false};
  static constexpr Kind kKind{kInfo};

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
