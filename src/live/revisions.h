#pragma once

#include <deque>
#include <utility>

#include "live/cache_proof.h"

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
  void Seal();

  Copy Find(const model::ObjectKey& key) const;
  const std::deque<Entry>& entries() const { return entries_; }

 private:
  std::deque<Entry> entries_;
};

}  // namespace truestatus::live
