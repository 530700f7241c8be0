#include "live/cache_proof.h"

#include <algorithm>

namespace truestatus::live {

bool IsBehind(const FourReads& reads) {
  const auto& [listed, before, cached, after] = reads;
  const auto same_object = [](const Copy& one, const Copy& other) {
    return one && other && one->uid == other->uid;
  };
  if (cached == before) return false;
  if (!cached) return same_object(before, after);
  if (!before) return same_object(listed, cached) && !same_object(cached, after);
  // After etcd is restored from a backup, a cache can be wrong with a higher version.
  return cached->version < before->version || after == before;
}

model::Staleness Classify(uint64_t first, uint64_t last, uint64_t missed) {
  if (last >= missed) return model::Staleness::kHole;
  return last == first ? model::Staleness::kFrozen : model::Staleness::kLagging;
}

Seconds LeastLag(const FourReads& reads, Seconds watched, std::optional<Time> now) {
  const model::Stamp has = reads.cached ? reads.cached->touched : model::Stamp();
  if (!now || !reads.before || reads.before->touched <= has) return watched;
  // Timestamps are rounded down.
  return std::max(watched, *now - reads.before->touched.time() - Seconds(1));
}

}  // namespace truestatus::live
