#pragma once

#include <string>
#include <vector>

#include "kinds/rollout/assess.h"
#include "kinds/rollout/holds.h"

// When to stop waiting, and how. It reads neither a clock nor a cluster.
namespace truestatus::rollout {

using kinds::Assess;
using kinds::Assessment;
using kinds::FindHolds;
using kinds::HasRollout;
using kinds::Hold;
using kinds::ReadCounts;
using kinds::Reading;
using kinds::Stage;

struct Policy {
  bool watch = true;
  bool fail_fast = false;
  int64_t revision = 0;
  Duration timeout{0};  // For each rollout; 0 is for ever.
  Seconds grace{30};
};

struct Situation {
  Assessment assessment;
  std::vector<Hold> holds;
  Duration unchanged_for{0};  // How long the assessment has been the same.
  // Reads from etcd have shown the same since then, and nothing under it is still undecided.
  bool borne_out = false;
  // Each has outlasted the grace, and is confirmed.
  std::vector<verify::Finding> wrong;
  // Caches that are known to hold an old copy of the workload.
  std::vector<model::StaleCache> stale_caches;
};

enum class Action : uint8_t {
  kWait,
  kSucceed,
  kOverrule,  // Succeed, although the counts say otherwise.
  kLeave,     // It is unfinished, and we were told not to watch.
  kFail,
};

struct Decision {
  Action action = Action::kWait;
  std::string line;  // The last line of standard output, or the error.
};

Decision Decide(const Situation& situation, const Policy& policy);

// Whether the finding is about the counts of a workload, rather than about a pod or a spec.
bool IsAboutCounts(const verify::Finding& finding);

}  // namespace truestatus::rollout
