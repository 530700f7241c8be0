#pragma once

#include <chrono>
#include <mutex>
#include <optional>

#include "base/error.h"
#include "node/view.h"

namespace truestatus::node {

inline Time Now() { return std::chrono::floor<Seconds>(std::chrono::system_clock::now()); }

// What the agent's threads share. Hold `mutex` for all of it.
struct Board {
  using Clock = std::chrono::steady_clock;

  explicit Board(View initial) : view(std::move(initial)) {}

  // Why the view is not to be served, if it is not. A runtime that hangs has given no error yet.
  std::optional<Error> Outage() const {
    constexpr Seconds kOldest{3};
    if (runtime_failure || Clock::now() - runtime_read <= kOldest) return runtime_failure;
    return Error{ErrorCode::kUnreachable, "cannot read the container runtime",
                 "it has not answered for over " + FormatAge(kOldest), ""};
  }

  std::mutex mutex;
  View view;
  std::optional<KubeletNews> news;  // It waits here for the next reading of the runtime.
  Clock::time_point runtime_read;
  std::optional<Error> runtime_failure;
};

}  // namespace truestatus::node
