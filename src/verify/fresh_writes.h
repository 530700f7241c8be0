#pragma once

#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

#include "model/cluster.h"

namespace truestatus::verify {

// Dates the writes that leave no time of their own. etcd numbers its writes in one sequence, so
// whatever has a higher resourceVersion than a fresh write is fresh too. A cluster may keep a
// resource in an etcd of its own, and that one's versions say nothing of the others.
class FreshWrites {
 public:
  FreshWrites() = default;
  // A write is fresh if it came after `since`.
  FreshWrites(const model::Cluster& cluster, model::Stamp since);

  // A fresh time by which the object had not yet been written; unset if there is none.
  model::Stamp NotBefore(const model::Meta& meta) const;

 private:
  // resourceVersions, each with the newest time up to it. Both ascend.
  using Sequence = std::vector<std::pair<uint64_t, model::Stamp>>;

  static void Order(Sequence& writes);
  static model::Stamp Before(const Sequence& writes, uint64_t version);

  Sequence shared_;
  std::unordered_map<model::Symbol, model::Stamp> apart_;  // By UID, for the kinds that keep apart.
};

}  // namespace truestatus::verify
