#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "repair/step.h"

// Nudge, wait, verify: the loop of one finding, for `repair --apply` and the monitor alike. It does
// no I/O and reads no clock. Its times are readings of any one clock.
namespace truestatus::repair {

struct Patience {
  Duration wait = Seconds{10};  // For one write to take effect.
  Duration hold = Seconds{5};   // For which a status must then stay right.
};

// What has become of the finding.
enum class Standing : uint8_t {
  kRight,
  kGone,     // The object was deleted, or another has its name.
  kUnknown,  // The facts to judge it by can no longer be read.
  kInDoubt,  // It disagrees, but has not done so for the grace.
  kWrong,
};

struct Observation {
  Duration now{0};
  Seconds grace{30};
  Standing standing = Standing::kRight;
  bool blocked = false;         // Its cause lets no write help.
  std::span<const Step> steps;  // Planned from this very observation, mildest first.
};

struct LoopState {
  size_t made = 0;  // How many of its steps.
  int conflicts = 0;
  Duration written_at{0};
  Patience patience;             // That the last write is owed.
  std::optional<Duration> took;  // From that write until the status was first right.
  std::optional<Duration> right_since;
  std::optional<Duration> doubted_since;
};

// All but the first two end the loop.
enum class Move : uint8_t {
  kWait,
  kWrite,  // Of `steps[state.made]`. The caller may put it off, and ask again.
  kRepaired,
  kResolved,  // It came right with no write.
  kGone,
  kUnknown,
  kBlocked,
  kNoStep,
  kIneffective,  // Every step has been made.
  kRelapsed,
  kUnsteady,   // It is neither right nor wrong for long.
  kContended,  // Every write meets a newer version.
};

struct Transition {
  LoopState state;
  Move move = Move::kWait;
};

Transition Advance(LoopState state, const Observation& seen);

enum class Fate : uint8_t {
  kWritten,
  kConflict,
  kRefused,
  kUnanswered,  // It may have been made.
};

// The state after a kWrite. A refusal, or no answer, is for the caller to end the loop on.
LoopState AfterWrite(LoopState state, const Step& step, Fate fate, Patience patience, Duration now);

}  // namespace truestatus::repair
