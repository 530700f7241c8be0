#pragma once

#include "base/clock.h"

namespace truestatus::kube {

// Pauses that double with each setback.
struct Backoff {
  Duration first;
  Duration longest;

  Duration After(int earlier_setbacks) const;
};

// Spaces out something that is done again and again. It is due at first.
class BackoffTimer {
 public:
  explicit BackoffTimer(Backoff backoff) : backoff_(backoff) {}

  // Whether it is time. If so, the next pause starts.
  bool Due(Instant now) {
    if (now < next_) return false;
    next_ = now + backoff_.After(times_++);
    return true;
  }

  void Restart(Instant due) {
    next_ = due;
    times_ = 0;
  }

 private:
  Backoff backoff_;
  Instant next_;
  int times_ = 0;
};

// Up to half as long again, at random, so that those who failed together do not return together.
Duration Jittered(Duration pause);

}  // namespace truestatus::kube
