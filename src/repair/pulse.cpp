#include "repair/pulse.h"

#include <utility>

namespace truestatus::repair {

Pulse::State Pulse::Take(const model::Lease* lease, Time now) {
  constexpr Seconds kBetweenRenewals{3};  // It renews every 2 s, and times are rounded down.
  if (lease == nullptr || !lease->renewed) return State::kBeating;
  const model::Stamp before = std::exchange(renewed_, lease->renewed);
  if (before != renewed_) unchanged_since_ = now;
  const Seconds watched = now - unchanged_since_.value_or(now);
  const Seconds age = now - renewed_.time();
  // A renewal seen with our own eyes counts, whatever the controller manager's clock says.
  if (before && before != renewed_) return State::kBeating;
  if (age <= kBetweenRenewals) return State::kBeating;
  return age > lease->duration && watched > kBetweenRenewals ? State::kStopped : State::kUnclear;
}

}  // namespace truestatus::repair
