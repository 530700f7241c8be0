#pragma once

#include <optional>

#include "base/clock.h"

namespace truestatus::kube {

// A server's time, carried on from its latest Date header by our steady clock.
class DateClock {
 public:
  void Heard(Time date, Instant at) {
    const auto offset = date.time_since_epoch() - at.time_since_epoch();
    // A Date is rounded down and arrives late, so the highest offset is the best. One far below it
    // means that the server's clock was set back.
    if (!offset_ || offset > *offset_ || offset < *offset_ - Seconds{3}) offset_ = offset;
  }

  // Empty until a Date has been heard.
  std::optional<Time> At(Instant at) const {
    if (!offset_) return std::nullopt;
    return Time{std::chrono::floor<Seconds>(at.time_since_epoch() + *offset_)};
  }

 private:
  std::optional<Instant::duration> offset_;
};

}  // namespace truestatus::kube
