#pragma once

#include <algorithm>
#include <random>

#include "base/clock.h"

namespace truestatus::kube {

// Pauses that double with each setback.
struct Backoff {
  Duration first;
  Duration longest;

  Duration After(int earlier_setbacks) const {
    Duration pause = first;
    for (; earlier_setbacks > 0 && pause < longest; --earlier_setbacks) pause *= 2;
    return std::min(pause, longest);
  }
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
inline Duration Jittered(Duration pause) {
  std::random_device random;
  return pause + Duration(std::uniform_int_distribution<int64_t>(0, pause.count() / 2)(random));
}

}  // namespace truestatus::kube
