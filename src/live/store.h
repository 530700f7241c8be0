#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "kube/watch.h"
#include "live/cache_proof.h"
#include "live/delta_queue.h"
#include "model/cluster.h"

namespace truestatus::live {

// Told of every change to a Store. The first lists are not changes.
class StoreObserver {
 public:
  virtual ~StoreObserver() = default;
  // The cluster still holds the old object, if there is one. `next` is null for a deletion.
  virtual void Before(const model::ObjectKey& key, const model::Object* next) = 0;
  // The cluster now holds the new one.
  virtual void After(const model::ObjectKey& key) = 0;
  // The kind has become a gap in the cluster's coverage, or has ceased to be one.
  virtual void CoverageChanged(model::Kind kind) = 0;
};

// A cluster as the deltas so far have it, and how far it can be trusted. It never shows half a
// list. It does no I/O and reads no clock.
class Store {
 public:
  // Returns the position by which its deltas are known.
  size_t Add(kube::Collection collection);
  // Its objects stay until the list of a collection that takes its place.
  void Retire(size_t source);
  void Apply(Batch& batch, StoreObserver& observer);

  // A kind that is forbidden or not served is a gap in its coverage.
  model::Cluster& cluster() { return cluster_; }
  // Whether every collection has been listed once, or found to be a gap.
  bool listed() const { return listed_; }
  // Likewise, with those that were added since.
  bool all_heard() const;
  // Fails if the cluster must not be judged now: with kCancelled while lists are merely under way.
  Result<> HasSynced(Instant now) const;
  const Health& health() const { return health_; }

  // Other threads may call these.
  std::map<size_t, kube::Collection> Collections() const;  // By position.
  Copy CopyOf(const model::ObjectKey& key) const;
  // The objects that are its to keep up. Empty if the kind is a gap there.
  std::optional<std::vector<model::ObjectKey>> KeysIn(const kube::Collection& collection) const;

 private:
  struct Source {
    kube::Collection collection;
    bool retired = false;
    bool heard_from = false;  // It has been listed or refused at least once.
    std::optional<Error> trouble;
    std::optional<Instant> trouble_ends;
    std::optional<Error> refusal;
    // Of the list under way: the PairId of each item, and those that differ from the cluster's.
    std::vector<uint64_t> listed_ids;
    std::deque<model::Object> aside;
  };

  void Apply(kube::Delta& delta, Source& source);
  void Gather(model::Object object, Source& source);
  void SwapIn(Source& source, std::optional<Error> refusal);
  void Put(model::Object object);
  void Erase(const model::ObjectKey& key);

  mutable std::mutex mutex_;  // Held to change anything, and by other threads to read.
  model::Cluster cluster_;
  std::vector<Source> sources_;
  Health health_;
  bool listed_ = false;
  StoreObserver* observer_ = nullptr;  // During Apply.
  Instant at_;                         // Of the delta that is being applied.
};

}  // namespace truestatus::live
