#pragma once

#include <algorithm>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "base/error.h"

namespace truestatus {

// Calls `work` for 0 to count - 1, on at most `width` threads at once. After a failure it starts
// no more, and returns that failure.
inline Result<> InParallel(size_t count, size_t width,
                           const std::function<Result<>(size_t)>& work) {
  std::mutex mutex;
  size_t next = 0;
  Result<> outcome;
  const auto run = [&] {
    std::unique_lock lock(mutex);
    while (outcome && next < count) {
      const size_t index = next++;
      lock.unlock();
      Result<> result = work(index);
      lock.lock();
      if (outcome) outcome = std::move(result);
    }
  };
  std::vector<std::jthread> helpers;
  for (size_t i = 1; i < std::min(width, count); ++i) helpers.emplace_back(run);
  run();
  helpers.clear();  // Joins them.
  return outcome;
}

}  // namespace truestatus
