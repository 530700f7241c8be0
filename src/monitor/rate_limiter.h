#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>

#include "base/time.h"

namespace truestatus::monitor {

// Allows at most so many of something in any stretch of time of one length.
class RateLimiter {
 public:
  RateLimiter(size_t most, Seconds window) : most_(most), window_(window) {}

  bool Allows(Time now) const { return Spent(now) < most_; }

  bool Spend(Time now) {
    while (!spent_.empty() && !Counts(spent_.front(), now)) spent_.pop_front();
    if (spent_.size() >= most_) return false;
    spent_.push_back(now);
    return true;
  }

  // Takes the last spending back.
  void Refund() {
    if (!spent_.empty()) spent_.pop_back();
  }

 private:
  bool Counts(Time spent, Time now) const { return spent + window_ > now; }
  size_t Spent(Time now) const {
    return std::ranges::count_if(spent_, [&](Time spent) { return Counts(spent, now); });
  }

  size_t most_;
  Seconds window_;
  std::deque<Time> spent_;
};

}  // namespace truestatus::monitor
