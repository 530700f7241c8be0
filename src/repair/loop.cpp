#include "repair/loop.h"

#include <algorithm>

#include "model/pod.h"

namespace truestatus::repair {
namespace {

constexpr int kMostConflicts = 5;
// A kubelet compares its pods with the API every 10 s, so it may take that long to act or object.
constexpr Duration kKubeletReconcile = Seconds{11};

Move WhileRight(LoopState& state, Duration now) {
  if (state.made == 0) return Move::kResolved;
  state.right_since = state.right_since.value_or(now);
  state.took = state.took.value_or(now - state.written_at);
  return now - *state.right_since >= state.patience.hold ? Move::kRepaired : Move::kWait;
}

Move WhileDisagreeing(LoopState& state, const Observation& seen) {
  state.right_since.reset();
  if (state.made > 0 && seen.now < state.written_at + state.patience.wait) return Move::kWait;
  // Only `wrong` is written to, so a disagreement that has changed must outlast the grace anew.
  if (seen.standing == Standing::kInDoubt) {
    state.doubted_since = state.doubted_since.value_or(seen.now);
    const bool overdue = seen.now - *state.doubted_since > seen.grace + state.patience.wait;
    return overdue ? Move::kUnsteady : Move::kWait;
  }
  if (state.took) return Move::kRelapsed;
  if (seen.blocked) return Move::kBlocked;
  if (state.made >= seen.steps.size()) return state.made == 0 ? Move::kNoStep : Move::kIneffective;
  return state.conflicts < kMostConflicts ? Move::kWrite : Move::kContended;
}

}  // namespace

Transition Advance(LoopState state, const Observation& seen) {
  if (seen.standing == Standing::kGone) return {state, Move::kGone};
  if (seen.standing == Standing::kUnknown) return {state, Move::kUnknown};
  const Move move = seen.standing == Standing::kRight ? WhileRight(state, seen.now)
                                                      : WhileDisagreeing(state, seen);
  return {state, move};
}

LoopState AfterWrite(LoopState state, const Step& step, Fate fate, Patience patience,
                     Duration now) {
  if (fate == Fate::kConflict) ++state.conflicts;
  if (fate != Fate::kWritten) return state;
  if (step.object.key.kind == model::Pod::kKind) {
    Duration& owed = step.is_nudge() ? patience.wait : patience.hold;
    owed = std::max(owed, kKubeletReconcile);
  }
  return {state.made + 1, state.conflicts, now, patience};
}

}  // namespace truestatus::repair
