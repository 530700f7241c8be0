#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/progress.h"
#include "kube/client.h"
#include "live/examine.h"
#include "repair/loop.h"
#include "repair/plan.h"
#include "verify/report.h"

namespace truestatus::repair {

struct Settings {
  bool write_ready = false;
  int64_t max_writes = 20;
  Duration write_interval{500};
  Patience patience;
};

// One write that was sent.
struct Attempt {
  Step step;
  Time at;
  Fate fate = Fate::kWritten;
  std::vector<std::string> evidence;  // For a Ready condition.
  std::optional<Error> error;         // Of the write; or if that was made, of its Event.
};

std::string_view Name(Fate fate);

enum class Outcome : uint8_t {
  kPlanned,  // Nothing was carried out.
  kRepaired,
  kResolved,  // It ended with no write of its own.
  kNotRepaired,
  kAdviceOnly,
};

std::string_view Name(Outcome outcome);

// One finding, and all that was done about it.
struct Entry {
  Remedy remedy;
  verify::ObjectRef unit;  // What is judged to follow it up: a slice may be replaced meanwhile.
  Outcome outcome = Outcome::kPlanned;
  std::string reason;             // Why that is the outcome.
  std::string next_step;          // Where it is other than the finding's advice.
  std::vector<Attempt> attempts;  // Findings that share a write each list it.
  std::optional<Duration> took;   // From the last write until the status was right.

  void Close(Outcome how, std::string why, std::string next = "");
  void GiveUp(std::string why, std::string next = "") {
    Close(Outcome::kNotRepaired, std::move(why), std::move(next));
  }
  bool ended() const { return outcome == Outcome::kRepaired || outcome == Outcome::kResolved; }
};

struct Run {
  bool applied = false;
  std::vector<Entry> entries;    // Lowest hop first; then what showed only after those repairs.
  int64_t writes = 0;            // Those that were made, or may have been.
  verify::Report report;         // Of the last look at the whole scope.
  std::optional<Error> failure;  // What cut the run short.

  bool LeavesNothingWrong() const;
};

// The plan alone.
Run Propose(const verify::Examination& examination, bool write_ready);

struct Observer {
  Progress progress = NoProgress;
  std::function<void(const Attempt&)> on_attempt = [](const Attempt&) {};
};

// Carries out the plan for an examination, and looks again as `request` says. A stop never comes
// between a write and its Event.
Run CarryOut(const kube::Client& client, const live::Request& request,
             verify::Examination examination, const Settings& settings, const Observer& observer,
             const std::stop_token& stop);

}  // namespace truestatus::repair
