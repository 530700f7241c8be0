#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "kinds/workload.h"
#include "model/meta.h"
#include "status/facts.h"

namespace truestatus::kinds {

struct ReplicaSetStatus {
  int32_t replicas = 0;
  int32_t fully_labeled = 0;
  int32_t ready = 0;
  int32_t available = 0;
  std::optional<int32_t> terminating;

  bool operator==(const ReplicaSetStatus&) const = default;
};

struct ReplicaSet : Workload {
  static constexpr model::KindInfo kInfo{.name = "ReplicaSet",
                                         .api_version = "apps/v1",
                                         .plural = "replicasets",
                                         .short_name = "rs",
                                         .former_group = "extensions",
                                         .in_category_all = true};
  static constexpr model::Kind kKind{kInfo};

  int32_t replicas = 1;
  ReplicaSetStatus status;
};

// The same controller runs both.
struct ReplicationController : ReplicaSet {
  static constexpr model::KindInfo kInfo{.name = "ReplicationController",
                                         .api_version = "v1",
                                         .plural = "replicationcontrollers",
                                         .short_name = "rc",
                                         .in_category_all = true};
  static constexpr model::Kind kKind{kInfo};
};

namespace rule {
inline constexpr std::string_view kReplicaSetStatusWrong = "replicaset-status-wrong";
inline constexpr std::string_view kReplicationControllerStatusWrong =
    "replicationcontroller-status-wrong";
}  // namespace rule

// For a ReplicationController too.
status::Recount<ReplicaSetStatus> RecountReplicaSet(const ReplicaSet& set,
                                                    const status::Facts& facts);

}  // namespace truestatus::kinds
