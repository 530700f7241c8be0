#pragma once

#include <functional>
#include <optional>

#include "kinds/rollout/stock.h"
#include "model/cluster.h"

namespace truestatus::kinds {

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

// The same, but OnDelete, which kubectl refuses, is done once its pods are ready, old or new.
Reading ReadCountsOfAnyStrategy(const model::Object& workload);

// With the status that its pods justify, if those were read. `facts` must be the corrected ones.
Deployment AsDerived(const Deployment& workload, const status::Facts& facts);
DaemonSet AsDerived(const DaemonSet& workload, const status::Facts& facts);
StatefulSet AsDerived(const StatefulSet& workload, const status::Facts& facts);

using StatusReader = std::function<Reading(const model::Object& workload)>;
Assessment Assess(const model::Object& workload, status::Facts facts, const StatusReader& read);

// Empty if the cluster does not hold the workload.
std::optional<Assessment> Assess(const model::Cluster& cluster, const model::ObjectKey& workload,
                                 Time now, int64_t revision);

}  // namespace truestatus::kinds
