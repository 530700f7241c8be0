#include "live/cache_proof.h"

#include <algorithm>

#include "base/json.h"
#include "base/text.h"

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

model::Staleness Classify(const FourReads& reads, uint64_t first, uint64_t last,
                          uint64_t listed_at) {
  if (reads.cached && reads.before && reads.cached->version > reads.before->version) {
    return model::Staleness::kAhead;
  }
  const uint64_t missed = reads.before ? reads.before->version : listed_at;
  if (last >= missed) return model::Staleness::kHole;
  return last == first ? model::Staleness::kFrozen : model::Staleness::kLagging;
}

std::optional<uint64_t> EtcdVersionInRefusal(std::string_view status) {
  const Json json = ParseJson(status).value_or(Json());
  const std::string message = StringAt(json, {"message"});
  if (message.find("future revision") != std::string::npos) return 0;
  // A cache that is waiting for etcd uses the same words, but asks to be tried again.
  constexpr std::string_view kCurrent = ", current: ";
  const size_t current = message.rfind(kCurrent);
  if (message.find("Too large resource version") == std::string::npos ||
      current == std::string::npos || IntegerAt(json, {"details", "retryAfterSeconds"}) > 0) {
    return std::nullopt;
  }
  return ParseInteger(message.substr(current + kCurrent.size())).value_or(0);
}

Seconds LeastLag(const FourReads& reads, Seconds watched, std::optional<Time> now) {
  const model::Stamp has = reads.cached ? reads.cached->touched : model::Stamp();
  if (!now || !reads.before || reads.before->touched <= has) return watched;
  // Timestamps are rounded down.
  return std::max(watched, *now - reads.before->touched.time() - Seconds(1));
}

}  // namespace truestatus::live
