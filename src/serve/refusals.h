#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "serve/log.h"
#include "serve/metrics.h"

namespace truestatus::serve {

enum class Refusal : uint8_t { kOversized, kMalformed, kSlow, kBusy, kHandshake };

// Counts the requests and connections that were turned away. For any thread.
class Refusals {
 public:
  // Logs the 1st, 2nd, 4th, 8th and so on of each kind, so that a client cannot flood the log.
  void Add(Refusal why, Log& log);
  int64_t count(Refusal why) const { return counts_[static_cast<size_t>(why)]; }

  // As truestatus_http_refused_total{reason}.
  void AddTo(Metrics& metrics) const;

 private:
  std::array<std::atomic<int64_t>, static_cast<size_t>(Refusal::kHandshake) + 1> counts_{};
};

}  // namespace truestatus::serve
