#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "kube/client.h"
#include "node/runtime.h"
#include "node/view.h"
#include "serve/log.h"

namespace truestatus::node {

// What the agent's threads share. Hold `mutex` for all of it.
struct Board {
  explicit Board(View initial) : view(std::move(initial)) {}

  // Why the view is not to be served, if it is not. A runtime that hangs has given no error yet.
  std::optional<Error> Outage() const {
    constexpr Seconds kOldest{3};
    if (runtime_failure || Clock::Real().Since(runtime_read) <= kOldest) return runtime_failure;
    return Error{ErrorCode::kUnreachable, "cannot read the container runtime",
                 "it has not answered for over " + FormatAge(kOldest), ""};
  }

  std::mutex mutex;
  View view;
  std::optional<KubeletNews> news;  // It waits here for the next reading of the runtime.
  Instant runtime_read = Clock::Real().Now();
  std::optional<Error> runtime_failure;
};

// Takes the first look at the node, and keeps the Board up to date for as long as that is held.
// `node_name` and `spec_cache` may be empty.
Result<std::shared_ptr<Board>> Observe(Runtime runtime, kube::Client kubelet, std::string node_name,
                                       const std::string& spec_cache, serve::Log& log);

}  // namespace truestatus::node
