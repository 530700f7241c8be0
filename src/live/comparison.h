#pragma once

#include <set>
#include <vector>

#include "live/store.h"

namespace truestatus::live {

// A change that a Store is proven to have missed.
struct Missed {
  size_t source = 0;
  model::ObjectKey key;
  FourReads reads;
  bool readable = true;  // Otherwise we may only list it, and the list is believed.
};

struct Comparison {
  std::vector<Missed> missed;
  Duration listing_took{0};
};

// Compares a Store with fresh reads: the kinds and namespaces of those keys by lists, and the keys
// that have a name one by one as well. What differs in a list may only be in flight, or the list
// may come from a cache with a hole, so single reads must prove it. It waits only while something
// differs.
Result<Comparison> Compare(const kube::Client& client, const Store& store,
                           const std::set<model::ObjectKey>& keys);

}  // namespace truestatus::live
