#include "kube/retry.h"

#include <algorithm>

#include "kube/failure.h"

namespace truestatus::kube {

std::optional<Duration> RetryDelay(const Request& request, const Outcome& outcome, int tries) {
  constexpr int kTriesWhenAsked = 10;
  constexpr int kTriesUnasked = 3;
  constexpr Seconds kLongestWait{60};
  if (!request.retry || outcome.delivered) return std::nullopt;
  // A frozen cache refuses each later page of a list for ever, though it asks for a retry.
  const bool later_page =
      std::ranges::count(request.query, "continue", &Query::value_type::first) > 0;
  if (later_page && SaysCacheIsBehind(outcome.response)) return std::nullopt;

  const int status = outcome.mishap == Mishap::kNone ? outcome.response.status : 0;
  if (status == 429 || (status >= 500 && outcome.retry_after)) {
    const Seconds wait = outcome.retry_after.value_or(Seconds{1});
    if (tries >= kTriesWhenAsked || wait > kLongestWait) return std::nullopt;
    return wait;
  }
  // A write that got no answer may have been made, so only a read is repeated.
  const bool passing = outcome.mishap == Mishap::kBroken || status == 502 || status == 503;
  if (passing && request.method == "GET" && tries < kTriesUnasked) return Duration{250} * tries;
  return std::nullopt;
}

}  // namespace truestatus::kube
