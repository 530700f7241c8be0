#include "model/heartbeats.h"

#include <algorithm>

namespace truestatus::model {

void Heartbeats::Hear(const Lease& lease, Time date) {
  if (!lease.renewed) return;
  const Pulse before = pulses_[KeyOf(lease)];
  if (before.renewed == lease.renewed) return;
  const Time now = ClusterTime(date);
  // A longer leap shows only that the earlier copy came from a stale cache.
  const Seconds longest_step = now - before.since.time() + lease.duration;
  const bool advanced =
      before.renewed < lease.renewed && lease.renewed <= before.renewed.After(longest_step);
  // It is renewed every few seconds, which pins the time down.
  if (lease.meta.ns == kSystemNamespace && lease.meta.name == kControllerManagerLease) {
    SetClock(lease.meta.spec_written, advanced ? before.since : Stamp(), now);
  }
  pulses_[KeyOf(lease)] = {lease.renewed, ClusterTime(date), advanced};
}

// By our clock, the write that the API server stamped `written` came between the other two times.
void Heartbeats::SetClock(Stamp written, Stamp not_before, Time not_after) {
  constexpr Seconds kSlack{3};
  if (!written) return;
  const Seconds error =
      std::clamp(written.time(), std::min(not_before.time(), not_after), not_after) -
      written.time();
  if (std::chrono::abs(error) <= kSlack) return;
  date_ahead_ += error;
  for (auto& [key, pulse] : pulses_) pulse.since = pulse.since.After(-error);
}

Stamp Heartbeats::LastHeard(const Lease& lease) const {
  const auto found = pulses_.find(KeyOf(lease));
  if (found == pulses_.end() || !lease.renewed) return lease.stamped();
  const Pulse& pulse = found->second;
  return pulse.advanced ? pulse.since : std::min(lease.stamped(), pulse.since);
}

Stamp Heartbeats::InDoubtUntil(const Lease& lease) const {
  const auto found = pulses_.find(KeyOf(lease));
  if (found == pulses_.end() || found->second.advanced) return {};
  return found->second.since.After(lease.renewal_period());
}

}  // namespace truestatus::model
