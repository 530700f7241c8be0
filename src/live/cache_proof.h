#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "model/evidence.h"

// What counts as proof that a cache, an API server's or our own, is not what etcd holds. None of it
// reads a clock or a server.
namespace truestatus::live {

// One state of one object.
struct Revision {
  uint64_t version = 0;
  model::Symbol uid;
  model::Stamp touched;

  bool operator==(const Revision& other) const {
    return version == other.version && uid == other.uid;
  }
};

inline Revision RevisionOf(const model::Meta& meta) {
  return {meta.resource_version, meta.uid, meta.touched};
}

// Empty where the object does not exist.
using Copy = std::optional<Revision>;

// Four reads of one object, in this order.
struct FourReads {
  Copy listed;  // From the cache.
  Copy before;  // From etcd.
  Copy cached;  // From the cache.
  Copy after;   // From etcd.
};

// Whether `cached` lacks something that etcd already had at `before`. No writes in between can make
// this true of a cache that had it.
bool IsBehind(const FourReads& reads);

// Of a cache that is behind. As a whole it had reached `first`, and then `last`. By `listed_at` it
// should have had a deletion, which leaves no version of its own.
model::Staleness Classify(const FourReads& reads, uint64_t first, uint64_t last,
                          uint64_t listed_at);

// From the Status that refuses a read at a version which etcd has not reached: the one that it
// has, or 0 if that is not told. Empty for any other refusal.
std::optional<uint64_t> EtcdVersionInRefusal(std::string_view status);

// How long a cache that is behind has been so at least, having been watched for `watched`.
Seconds LeastLag(const FourReads& reads, Seconds watched, std::optional<Time> now);

}  // namespace truestatus::live
