#pragma once

#include <algorithm>
#include <deque>
#include <utility>

#include "live/cache_proof.h"
#include "model/index.h"

namespace truestatus::live {

// One list of one resource. It takes a third of a hash map's memory, which a monitor of 150,000
// pods would feel.
class Revisions {
 public:
  using Entry = std::pair<model::ObjectKey, Revision>;

  void Add(const model::ObjectKey& key, const Revision& revision) {
    entries_.emplace_back(key, revision);
  }

  // Call it after the last Add, and before Find. Of an object listed twice, the newer copy stays.
  void Seal() {
    std::ranges::sort(entries_, {}, [](const Entry& entry) {
      return std::pair(IdOf(entry), UINT64_MAX - entry.second.version);
    });
    const auto same = [](const Entry& one, const Entry& other) { return IdOf(one) == IdOf(other); };
    entries_.erase(std::unique(entries_.begin(), entries_.end(), same), entries_.end());
  }

  Copy Find(const model::ObjectKey& key) const {
    const uint64_t id = model::PairId(key.ns, key.name);
    const auto found = std::ranges::lower_bound(entries_, id, {}, IdOf);
    return found != entries_.end() && IdOf(*found) == id ? Copy(found->second) : Copy();
  }

  const std::deque<Entry>& entries() const { return entries_; }

 private:
  static uint64_t IdOf(const Entry& entry) {
    return model::PairId(entry.first.ns, entry.first.name);
  }

  std::deque<Entry> entries_;
};

}  // namespace truestatus::live
