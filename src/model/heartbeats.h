#pragma once

#include <unordered_map>

#include "model/meta.h"
#include "model/node.h"

namespace truestatus::model {

// What a live reader has seen Leases do. A time in a Lease is by someone else's clock, so a holder
// is alive if its Lease advances, and silent only once it has been seen to stand still.
class Heartbeats {
 public:
  struct Pulse {
    Stamp renewed;          // As the Lease last had it.
    Stamp since;            // When that was first seen.
    bool advanced = false;  // An earlier renewal was seen too.
  };
  using Pulses = std::unordered_map<ObjectKey, Pulse>;

  Heartbeats() = default;
  explicit Heartbeats(Pulses pulses) : pulses_(std::move(pulses)) {}

  // The Lease was read at `date`, which is by the Date header.
  void Hear(const Lease& lease, Time date);
  void Forget(const ObjectKey& lease) { pulses_.erase(lease); }

  // The time by the clock that stamps the objects. A proxy may send a Date of its own.
  Time ClusterTime(Time date) const { return date - date_ahead_; }

  // When its holder last showed life, at the latest.
  Stamp LastHeard(const Lease& lease) const;
  // Until when a Lease that has not been seen to advance may only be slow. Else unset.
  Stamp InDoubtUntil(const Lease& lease) const;

  const Pulses& pulses() const { return pulses_; }

 private:
  void SetClock(Stamp written, Stamp not_before, Time not_after);

  Pulses pulses_;
  Seconds date_ahead_{0};
};

}  // namespace truestatus::model
