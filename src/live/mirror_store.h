#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "kube/watch.h"
#include "live/mirror.h"
#include "live/mirror_news.h"

namespace truestatus::live {

// What a Mirror with these options lists and watches. A feed is known by its position here.
std::vector<kube::Collection> CollectionsOf(const MirrorOptions& options);

// A Mirror's cluster, and how far it can be trusted, as the news so far has it. It does no I/O and
// reads no clock. One thread applies news; others may only call VersionOf and KeysIn.
class MirrorStore {
 public:
  explicit MirrorStore(std::span<const kube::Collection> collections);

  // Returns whether the cluster changed.
  bool Apply(std::span<News> batch, MirrorObserver& observer);
  // An object that no feed has brought.
  void Adopt(model::Object object);

  model::Cluster& cluster() { return cluster_; }
  bool listed() const { return listed_; }
  std::optional<Error> Blindness(Instant now) const;
  Time ServerTime(Instant now) const;
  uint64_t compared() const { return compared_; }

  // The object's resourceVersion; empty if it is not held.
  std::optional<uint64_t> VersionOf(const model::ObjectKey& key) const;
  // The objects of the kind in a namespace, or in all. Empty if the kind is a gap there.
  std::optional<std::vector<model::ObjectKey>> KeysIn(model::Kind kind, std::string_view ns) const;

 private:
  struct Feed {
    kube::Collection collection;
    bool heard_from = false;  // It has been listed or refused at least once.
    std::optional<Error> trouble;
    std::optional<Instant> trouble_ends;
    std::optional<Error> refusal;
    // Of the list under way: the PairId of each item, and those that differ from the cluster's.
    std::vector<uint64_t> listed_ids;
    std::deque<model::Object> aside;
  };

  void On(news::ListBegan& began, Feed& feed, Instant at);
  void On(news::Listed& listed, Feed& feed, Instant at);
  void On(news::ListEnded& ended, Feed& feed, Instant at);
  void On(news::Changed& changed, Feed& feed, Instant at);
  void On(news::Deleted& deleted, Feed& feed, Instant at);
  void On(news::Interrupted& interrupted, Feed& feed, Instant at);
  void On(news::Resuming& resuming, Feed& feed, Instant at);
  void On(news::Refused& refused, Feed& feed, Instant at);
  void On(news::Pulse& pulse, Feed& feed, Instant at);
  void On(news::NoPulse& no_pulse, Feed& feed, Instant at);
  void On(news::Compared& compared, Feed& feed, Instant at);

  void SwapIn(Feed& feed);
  void SetRefusal(Feed& feed, std::optional<Error> refusal);
  void Hear(const model::Lease& lease);
  void Put(model::Object object);
  void Erase(const model::ObjectKey& key);

  mutable std::mutex mutex_;  // Held to change the cluster, and by other threads to read it.
  model::Cluster cluster_;
  std::vector<Feed> feeds_;
  bool listed_ = false;
  bool changed_ = false;
  MirrorObserver* observer_ = nullptr;  // During Apply, once listed.
  Instant news_at_;                     // Of the news that is being applied.
  std::optional<Instant> pulse_at_;
  Time time_at_pulse_;
  std::optional<Error> no_pulse_;
  std::optional<Error> failed_comparison_;
  uint64_t compared_ = 0;
};

}  // namespace truestatus::live
