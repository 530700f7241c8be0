#include "kube/retry.h"

#include <algorithm>

#include "kube/backoff.h"
#include "kube/failure.h"

namespace truestatus::kube {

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

}  // namespace truestatus::kube
