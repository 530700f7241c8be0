#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <optional>

#include "base/time.h"

namespace truestatus::model {

// An optional Time in four bytes. An unset Stamp sorts before all others, so std::max ignores it.
class Stamp {
 public:
  constexpr Stamp() = default;
  // A time before 1970, such as Go's zero time, is unset.
  constexpr Stamp(Time time)  // NOLINT(google-explicit-constructor)
      : seconds_(static_cast<uint32_t>(
            std::clamp<int64_t>(time.time_since_epoch().count(), 0, UINT32_MAX))) {}

  constexpr explicit operator bool() const { return seconds_ != 0; }
  constexpr Time time() const { return Time{Seconds{seconds_}}; }
  constexpr std::optional<Time> optional() const {
    return *this ? std::optional(time()) : std::nullopt;
  }

  // Unset stays unset.
  constexpr Stamp After(Seconds delay) const { return *this ? Stamp(time() + delay) : Stamp(); }

  constexpr auto operator<=>(const Stamp&) const = default;

 private:
  uint32_t seconds_ = 0;
};

// The earlier of those that are set.
constexpr Stamp Earliest(Stamp one, Stamp other) {
  return one && other ? std::min(one, other) : std::max(one, other);
}

}  // namespace truestatus::model
