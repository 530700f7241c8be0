#include "status/counting.h"

#include <algorithm>

#include "status/pod.h"

namespace truestatus::status {

bool StillSelects(const model::Selector& selector, const model::Meta& child) {
  return selector.Matches(child.labels) || selector.redacted() || child.labels.redacted();
}

void CountReadiness(Share& share, Seconds min_ready, const Facts& facts) {
  const Readiness readiness = ReadinessOf(*share.pod, facts);
  if (!readiness.ready) {
    share.shortfall = share.pod->terminal() ? Shortfall::kEnded : Shortfall::kNotReady;
    return;
  }
  share.counters |= kReady;
  if (min_ready > Seconds{0}) share.available_at = readiness.since.After(min_ready);
  if (min_ready <= Seconds{0} || (share.available_at && share.available_at <= facts.now)) {
    share.counters |= kAvailable;
  } else {
    share.shortfall = Shortfall::kNotYetAvailable;
  }
}

Share ShareIfActive(const model::Pod& pod, const model::Selector& selector, Seconds min_ready,
                    const Facts& facts) {
  if (!StillSelects(selector, pod.meta)) return {&pod, 0, Shortfall::kNotSelected};
  // Phase goes first: some kubelets leave Ready=True on a pod that has ended.
  if (pod.terminal()) return {&pod, 0, Shortfall::kEnded};
  if (pod.meta.deleting()) return {&pod, kTerminating, Shortfall::kTerminating};
  Share share{&pod, kTotal};
  CountReadiness(share, min_ready, facts);
  return share;
}

int32_t CountIn(std::span<const Share> shares, Counter counter) {
  return static_cast<int32_t>(
      std::ranges::count_if(shares, [&](const Share& share) { return share.in(counter); }));
}

model::Stamp NextAvailable(std::span<const Share> shares) {
  model::Stamp next;
  for (const Share& share : shares) {
    if (!share.in(kAvailable)) next = model::Earliest(next, share.available_at);
  }
  return next;
}

int32_t Saturated(int64_t sum) {
  return static_cast<int32_t>(std::clamp<int64_t>(sum, INT32_MIN, INT32_MAX));
}

}  // namespace truestatus::status
