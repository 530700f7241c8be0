#include "kube/retry.h"

#include <algorithm>

#include "kube/backoff.h"
#include "kube/failure.h"

namespace truestatus::kube {
namespace {

bool SaysTryLater(const Response& response) {
  return response.status == 429 || (response.status >= 500 && response.retry_after);
}

}  // namespace

std::optional<Duration> RetryDelay(const Request& request, const Outcome& outcome, int tries) {
  constexpr int kTriesWhenAsked = 10;
  constexpr int kTriesUnasked = 3;
  constexpr Seconds kLongestWait{60};
  constexpr Backoff kOverloaded{Duration{250}, Seconds{4}};
  if (!request.retry || outcome.delivered) return std::nullopt;
  // A frozen cache refuses each later page of a list for ever, though it asks for a retry.
  const bool later_page =
      std::ranges::count(request.query, "continue", &Query::value_type::first) > 0;
  if (later_page && SaysCacheIsBehind(outcome.response)) return std::nullopt;

  const int status = outcome.mishap == Mishap::kNone ? outcome.response.status : 0;
  // Only a 429 says that a write was not made. After a 5xx, as after no answer, it may have been.
  if (request.method != "GET" && status != 429) return std::nullopt;
  if (status != 0 && SaysTryLater(outcome.response)) {
    const Duration wait = outcome.response.retry_after.value_or(Seconds{1});
    if (tries >= kTriesWhenAsked || wait > kLongestWait) return std::nullopt;
    return status == 429 ? std::max(wait, kOverloaded.After(tries - 1)) : wait;
  }
  const bool passing = outcome.mishap == Mishap::kBroken || status == 502 || status == 503;
  if (passing && tries < kTriesUnasked) return Duration{250} * tries;
  return std::nullopt;
}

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
