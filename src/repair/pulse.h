#pragma once

#include <cstdint>
#include <optional>

#include "model/node.h"

namespace truestatus::repair {

// Whether the controller manager is there to be nudged. A finding names a stopped one only once
// its Lease has run out, and a nudge in the seconds before that would be in vain.
class Pulse {
 public:
  enum class State : uint8_t { kBeating, kUnclear, kStopped };

  // `lease` is as just read. With none, nothing speaks against a nudge.
  State Take(const model::Lease* lease, Time now);

 private:
  model::Stamp renewed_;  // As last seen.
  std::optional<Time> unchanged_since_;
};

}  // namespace truestatus::repair
