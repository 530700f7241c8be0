#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "monitor/budget.h"
#include "repair/step.h"
#include "verify/report.h"

namespace truestatus::monitor {

enum class RepairOutcome : uint8_t {
  kNudged,       // A write was made.
  kRepaired,     // After it the status came right, and stayed so.
  kIneffective,  // Every nudge has been tried.
  kBlocked,      // The finding has a cause that no nudge can get past.
  kLimited,      // The overall limit held a nudge back.
  kConflict,     // The object changed first, so nothing was written.
  kFailed,
};
inline constexpr size_t kRepairOutcomeCount = static_cast<size_t>(RepairOutcome::kFailed) + 1;

std::string_view Name(RepairOutcome outcome);

struct Nudge {
  repair::Step step;
  verify::Finding finding;
};

// Decides when to nudge what. It does no I/O and reads no clock.
class Nudger {
 public:
  static constexpr Seconds kTimeToWork{10};
  static constexpr Seconds kTimeToStayRight{5};
  static constexpr Seconds kFirstBackOff{30};
  static constexpr Seconds kLongestBackOff{3600};

  using OnOutcome = std::function<void(RepairOutcome, const model::ObjectKey&)>;
  using FindingTest = std::function<bool(const verify::Finding&)>;

  Nudger(size_t most_per_hour, OnOutcome on_outcome);

  // The writes to make now. A finding waits until `cause_known` says that a cause would have shown.
  std::vector<Nudge> Update(const verify::Report& report, const model::Cluster& cluster,
                            const FindingTest& cause_known);
  // What became of the write for that object's finding: kNudged, kConflict or kFailed.
  void Wrote(const model::ObjectKey& object, RepairOutcome outcome, Time now);

 private:
  struct Case {
    model::Symbol uid;
    size_t steps_made = 0;
    Time next_step_at;
    Seconds back_off = kFirstBackOff;
    std::optional<RepairOutcome> held_by;  // So that it is told once.
    Time last_disagreed;
  };

  void Advance(const verify::Finding& finding, const model::Cluster& cluster, Time now,
               std::vector<Nudge>& nudges);
  void Hold(Case& held, RepairOutcome why, const model::ObjectKey& object);
  void CloseCases(const model::Cluster& cluster, Time now);
  static void BackOff(Case& one, Time now);

  Budget hourly_;
  Budget pace_{2, Seconds(1)};
  OnOutcome on_outcome_;
  std::unordered_map<model::ObjectKey, Case> cases_;
};

}  // namespace truestatus::monitor
