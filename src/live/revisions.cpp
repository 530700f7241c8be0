#include "live/revisions.h"

#include <algorithm>

#include "model/index.h"

namespace truestatus::live {
namespace {

uint64_t EntryId(const Revisions::Entry& entry) {
  return model::PairId(entry.first.ns, entry.first.name);
}

}  // namespace

void Revisions::Seal() {
  std::ranges::sort(entries_, {}, [](const Entry& entry) {
    return std::pair(EntryId(entry), UINT64_MAX - entry.second.version);
  });
  const auto same_object = [](const Entry& one, const Entry& other) {
    return one.first == other.first;
  };
  entries_.erase(std::unique(entries_.begin(), entries_.end(), same_object), entries_.end());
}

Copy Revisions::Find(const model::ObjectKey& key) const {
  const uint64_t id = model::PairId(key.ns, key.name);
  const auto found = std::ranges::lower_bound(entries_, id, {}, EntryId);
  return found != entries_.end() && EntryId(*found) == id ? Copy(found->second) : Copy();
}

}  // namespace truestatus::live
