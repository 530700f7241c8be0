#pragma once

#include <algorithm>
#include <chrono>

#include "base/time.h"

namespace truestatus::rollout {

using Moment = std::chrono::steady_clock::time_point;

// Spaces out something that is done again and again: each pause is twice the last, up to a limit.
class Pace {
 public:
  Pace(Duration first, Duration longest) : first_(first), longest_(longest), pause_(first) {}

  // Whether it is time. If so, the next pause starts.
  bool Due(Moment now) {
    if (now < next_) return false;
    next_ = now + pause_;
    pause_ = std::min(2 * pause_, longest_);
    return true;
  }

  void Restart(Moment due) {
    next_ = due;
    pause_ = first_;
  }

 private:
  Duration first_;
  Duration longest_;
  Duration pause_;
  Moment next_;
};

}  // namespace truestatus::rollout
