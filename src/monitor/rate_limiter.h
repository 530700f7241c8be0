#pragma once

#include <cstddef>
#include <deque>

#include "base/time.h"

namespace truestatus::monitor {

// Allows at most so many of something in any stretch of time of one length.
class RateLimiter {
 public:
  RateLimiter(size_t most, Seconds window) : most_(most), window_(window) {}

  bool Allows(Time now) {
    while (!spent_.empty() && spent_.front() + window_ <= now) spent_.pop_front();
    return spent_.size() < most_;
  }

  bool Spend(Time now) {
    if (!Allows(now)) return false;
    spent_.push_back(now);
    return true;
  }

  // Takes the last spending back.
  void Refund() {
    if (!spent_.empty()) spent_.pop_back();
  }

 private:
  size_t most_;
  Seconds window_;
  std::deque<Time> spent_;
};

}  // namespace truestatus::monitor
