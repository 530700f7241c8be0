#include "node/probe_tracker.h"

#include <algorithm>

namespace truestatus::node {

using model::Truth;

ProbeTracker::ProbeTracker(ProbeSpec spec, const cri::Container& container, Time now)
    : spec_(std::move(spec)),
      started_(container.started.time()),
      counted_(std::max(now, started_ + spec_.initial_delay)),
      next_turn_(started_ + spec_.initial_delay) {
  // The counters go on across restarts, so only a first container can claim all of them.
  if (container.attempt == 0) totals_.emplace();
  // One failure shows that a container has not started yet; more would only get it killed.
  if (spec_.type == kube::ProbeType::kStartup) spec_.thresholds = {1, 1};
}

void ProbeTracker::Count(const kube::ProbeCounts& totals, Time sampled) {
  if (sampled <= started_) return;
  kube::ProbeCounts before = totals_.value_or(totals);
  totals_ = totals;
  const bool kubelet_restarted =
      totals.successful < before.successful || totals.failed < before.failed;
  if (kubelet_restarted) before = {};
  if (totals.successful == before.successful && totals.failed == before.failed) return;
  counted_ = sampled;
  by_counters_ = true;
  Add(totals.successful - before.successful, totals.failed - before.failed, sampled);
}

bool ProbeTracker::TakeTurn(Time now, bool counters_down) {
  const bool counters_tell = !counters_down && now <= counted_ + Patience();
  if (counters_tell || now < next_turn_ || Passed()) return false;
  next_turn_ = Time::max();
  return true;
}

void ProbeTracker::Record(Truth outcome, Time now) {
  next_turn_ = now + spec_.period;
  tried_ = true;
  if (outcome == Truth::kUnknown) return;
  by_counters_ = false;
  Add(outcome == Truth::kTrue ? 1 : 0, outcome == Truth::kFalse ? 1 : 0, now);
}

void ProbeTracker::ForgetIfOld(Time now) {
  if (!StateAt(now).current) Decide(Truth::kUnknown, now);
}

ProbeState ProbeTracker::StateAt(Time now) const {
  if (passing_ == Truth::kUnknown) return {};
  const bool current = Passed() || now <= heard_ + Patience();
  return {passing_, current, current && (by_counters_ || since_.time() + spec_.period < now),
          since_};
}

void ProbeTracker::Add(int64_t successes, int64_t failures, Time when) {
  if (Passed()) return;
  heard_ = when;
  if (spec_.type == kube::ProbeType::kStartup && successes > 0) failures = 0;
  if (successes > 0 && failures > 0) {
    // Their order is lost, so there is an answer only if every order gives it.
    successes_ = failures_ = 0;
    const bool passes = spec_.thresholds.success == 1 && failures < spec_.thresholds.failure;
    Decide(passes ? Truth::kTrue : Truth::kUnknown, when);
    return;
  }
  successes_ = successes > 0 ? successes_ + successes : 0;
  failures_ = failures > 0 ? failures_ + failures : 0;
  if (successes_ >= spec_.thresholds.success) Decide(Truth::kTrue, when);
  if (failures_ >= spec_.thresholds.failure) Decide(Truth::kFalse, when);
}

void ProbeTracker::Decide(Truth passing, Time when) {
  if (passing != passing_) since_ = when;
  passing_ = passing;
}

bool ProbeTracker::Passed() const {
  return spec_.type == kube::ProbeType::kStartup && passing_ == Truth::kTrue;
}

Seconds ProbeTracker::Patience() const {
  constexpr Seconds kSamplingDelay{8};
  return spec_.period + spec_.timeout + kSamplingDelay;
}

}  // namespace truestatus::node
