#pragma once

#include <optional>

#include "model/cluster.h"
#include "rollout/stock.h"

namespace truestatus::rollout {

// A rollout, read twice by kubectl's rules.
struct Assessment {
  Reading counts;  // From the status as it is reported.
  // From the status that the pods justify. Empty if they cannot be read.
  std::optional<Reading> pods;
  bool held_by_pause = false;  // It cannot finish until it is resumed.

  bool pods_done() const { return pods && pods->stage == Stage::kDone; }
  // One of the two says that it is over, and the other does not.
  bool split() const { return pods && pods_done() != (counts.stage == Stage::kDone); }
  bool operator==(const Assessment&) const = default;
};

bool HasRollout(model::Kind kind);

// What kubectl would say. `workload` must be of a kind that has a rollout.
Reading ReadCounts(const model::Object& workload, int64_t revision);

// Empty if the cluster does not hold the workload.
std::optional<Assessment> Assess(const model::Cluster& cluster, const model::ObjectKey& workload,
                                 Time now, int64_t revision);

}  // namespace truestatus::rollout
