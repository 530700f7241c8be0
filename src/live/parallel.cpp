#include "live/parallel.h"

#include <algorithm>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace truestatus::live {

Result<> InParallel(size_t count, size_t width, const std::function<Result<>(size_t)>& work) {
  std::mutex mutex;
  size_t next = 0;
  Result<> outcome;
  const auto take = [&]() -> std::optional<size_t> {
    const std::scoped_lock lock(mutex);
    return outcome && next < count ? std::optional(next++) : std::nullopt;
  };
  const auto run = [&] {
    while (const std::optional<size_t> index = take()) {
      Result<> result = work(*index);
      const std::scoped_lock lock(mutex);
      if (outcome) outcome = std::move(result);
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (size_t i = 1; i < std::min(width, count); ++i) helpers.emplace_back(run);
    run();
  }
  return outcome;
}

}  // namespace truestatus::live
