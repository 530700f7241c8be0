#include "repair/loop.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>
#include "kinds/replica_set.h"

namespace truestatus::repair {
namespace {

// Drives a loop by one observation a second, the last of which repeats: r(ight), w(rong),
// d(oubted), b(locked), g(one) or u(nknown). Returns how it ended, and at which second.
struct Ending {
  Move move;
  int second;
  std::vector<int> writes;
  bool operator==(const Ending&) const = default;
};

Ending Drive(std::string_view seconds, const std::vector<Step>& steps, Fate fate) {
  LoopState state;
  std::vector<int> writes;
  for (int second = 0; second < 100; ++second) {
    const char seen = seconds[std::min<size_t>(second, seconds.size() - 1)];
    const auto standing =
        static_cast<Standing>(std::min<size_t>(std::string_view("rgudw").find(seen), 4));
    const auto [next, move] =
        Advance(state, {Seconds(second), Seconds(30), standing, seen == 'b', steps});
    state = next;
    if (move == Move::kWrite) {
      writes.push_back(second);
      state = AfterWrite(state, steps[state.made], fate, {}, Seconds(second));
    } else if (move != Move::kWait) {
      return {move, second, writes};
    }
  }
  return {Move::kWait, 100, writes};
}

TEST(LoopTest, WritesWaitsAndVerifies) {
  const Step nudge{Action::kAnnotate, {{kinds::ReplicaSet::kKind}}};
  const Step nudge_pod{Action::kAnnotate, {{model::Pod::kKind}}};
  const Step mark{Action::kMarkReady, {{model::Pod::kKind}}};
  const struct {
    std::string_view name;
    std::string_view seconds;
    std::vector<Step> steps;
    Ending ending;
    Fate fate = Fate::kWritten;
  } cases[] = {
      {"right by itself", "ddr", {nudge}, {Move::kResolved, 2}},
      {"it must stay right", "wwr", {nudge}, {Move::kRepaired, 7, {0}}},
      {"a doubt starts the hold again", "wrrdr", {nudge}, {Move::kRepaired, 9, {0}}},
      {"each step gets its wait", "w", {nudge, nudge}, {Move::kIneffective, 20, {0, 10}}},
      {"a kubelet gets longer", "w", {nudge_pod}, {Move::kIneffective, 11, {0}}},
      {"and longer to object", "wr", {mark}, {Move::kRepaired, 12, {0}}},
      {"no stronger step after a relapse", "wrw", {nudge, nudge}, {Move::kRelapsed, 10, {0}}},
      {"nothing is written on a doubt", "d", {nudge}, {Move::kUnsteady, 41}},
      {"nor against a cause", "b", {nudge}, {Move::kBlocked, 0}},
      {"a cause that shows later", "wb", {nudge, nudge}, {Move::kBlocked, 10, {0}}},
      {"no step", "w", {}, {Move::kNoStep, 0}},
      {"deleted is not repaired", "wg", {nudge}, {Move::kGone, 1, {0}}},
      {"nor is unreadable", "wru", {nudge}, {Move::kUnknown, 2, {0}}},
      {"conflicts", "w", {nudge}, {Move::kContended, 5, {0, 1, 2, 3, 4}}, Fate::kConflict},
  };
  for (const auto& want : cases) {
    EXPECT_EQ(Drive(want.seconds, want.steps, want.fate), want.ending) << want.name;
  }
}

}  // namespace
}  // namespace truestatus::repair
