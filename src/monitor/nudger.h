#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "monitor/rate_limiter.h"
#include "repair/loop.h"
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
inline constexpr std::array<std::string_view, 7> kRepairOutcomes{
    "nudged", "repaired", "ineffective", "blocked", "limited", "conflict", "failed"};

inline std::string_view Name(RepairOutcome what) {
  return kRepairOutcomes[static_cast<size_t>(what)];
}

struct Nudge {
  repair::Step step;
  verify::Finding finding;
};

// Drives the repair loop of each wrong object, within the monitor's limits, and starts it again
// after a rest. It does no I/O and reads no clock.
class Nudger {
 public:
  using OnOutcome = std::function<void(RepairOutcome, const model::ObjectKey&)>;
  using FindingTest = std::function<bool(const verify::Finding&)>;

  Nudger(size_t most_per_hour, Seconds grace, OnOutcome on_outcome)
      : hourly_(most_per_hour, std::chrono::hours(1)),
        grace_(grace),
        on_outcome_(std::move(on_outcome)) {}

  // The writes to make now. A finding waits until `cause_known` says that a cause would have shown.
  std::vector<Nudge> Update(const verify::Report& report, const model::Cluster& cluster,
                            const FindingTest& cause_known);
  // Tell it what became of each of those.
  void Wrote(const Nudge& nudge, repair::Fate fate, Time now);

 private:
  struct Case {
    model::Symbol uid;
    repair::LoopState state;
    std::optional<repair::Step> sent;  // Until its fate is known.
    Time not_before;
    int rounds = 0;
    std::optional<RepairOutcome> held_by;  // So that it is told once.
    Time disagreed;
  };

  // Returns whether its next step is due.
  bool Advance(const model::ObjectKey& key, Case& one, Time now, repair::Observation seen);
  void Send(Case& one, const Nudge& nudge, Time now, std::vector<Nudge>& nudges);
  void Hold(Case& held, RepairOutcome why, const model::ObjectKey& object);
  static void BackOff(Case& one, Time now);

  RateLimiter hourly_;
  RateLimiter each_second_{2, Seconds(1)};
  Seconds grace_;
  OnOutcome on_outcome_;
  std::unordered_map<model::ObjectKey, Case> cases_;
};

}  // namespace truestatus::monitor
