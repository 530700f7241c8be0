#include "kube/holds.h"

#include <algorithm>

#include "kube/failure.h"

namespace truestatus::kube {

void Holds::Note(const std::string& request, const Response& response, Instant now) {
  // That a cache is behind is evidence, which must be fresh each time.
  if (!response.retry_after || !SaysTryLater(response) || SaysCacheIsBehind(response)) return;
  const std::scoped_lock lock(mutex_);
  std::erase_if(holds_, [&](const auto& entry) { return entry.second.until <= now; });
  holds_[request] = {response, now + std::min(*response.retry_after, kLongest)};
}

std::optional<Response> Holds::On(const std::string& request, Instant now) const {
  const std::scoped_lock lock(mutex_);
  const auto hold = holds_.find(request);
  if (hold == holds_.end() || hold->second.until <= now) return std::nullopt;
  Response refusal = hold->second.refusal;
  refusal.retry_after = std::chrono::ceil<Seconds>(hold->second.until - now);
  return refusal;
}

}  // namespace truestatus::kube
