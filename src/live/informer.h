#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "live/focus.h"
#include "live/store.h"
#include "live/uplink.h"

namespace truestatus::live {

// The CollectionOf each kind, and with the nodes' Leases the controller manager's.
std::vector<kube::Collection> CollectionsOf(std::span<const model::Kind> kinds,
                                            const std::string& ns);

struct InformerOptions {
  // One for each kind and namespace. Its coverage is proven whatever its selectors are, so they
  // must leave in all that is judged from.
  std::vector<kube::Collection> collections;
  // If there is one, only what is in it is read of the collections that have no selector yet.
  std::optional<Focus> focus;
  // The URLs of the servers that it may move to. If none is named, it asks the cluster.
  std::vector<std::string> apiservers;
  // How often everything is compared with fresh reads. In a large cluster it is stretched, so that
  // the comparing takes a small share of the time.
  Duration compare_every = Seconds(30);
  OnWatchError on_error = [](auto, auto, const auto&) {};
  // Told, inside Wait, of each version of an object that a watch brings.
  std::function<void(const model::Object&)> on_change = [](const auto&) {};
  // Likewise of each that a list or a watch brings, in a collection that `keeps_json`.
  std::function<void(const model::ObjectKey&, std::string_view)> on_json = [](const auto&, auto) {};
  Pulse pulse = Pulse::kRegular;
};

// A model::Cluster that is kept up by list and watch, and that finds out when it is not.
//
// Its own threads do the reading, and try again for as long as it lives. The cluster changes only
// inside Wait. Use an Informer from one thread.
class Informer {
 public:
  Informer(const kube::Client& client, InformerOptions options);

  // It has not synced again until that has been listed too.
  void Add(const kube::Collection& collection);
  // Applies what comes for that long, or if it is `eager`, only until something has.
  void Wait(Duration time, StoreObserver& observer, bool eager = false);
  // As Focus::Heed. If it widens, it has not synced again until the rest has been listed.
  bool WidenFor(const verify::Report& report);
  // The next Wait takes in this object, which the caller has read by itself.
  void Put(model::Object object) { queue_.Push(0, {kube::Delta::kChanged, std::move(object)}); }

  // The caller may set the members that no watch fills, such as `stale_caches`.
  model::Cluster& cluster() { return store_.cluster(); }
  bool listed() const { return store_.listed(); }
  Result<> HasSynced() const { return store_.HasSynced(clock_.Now()); }
  // The API server's clock. Meaningful once listed.
  Time Now();
  // How long the oldest delta that Wait has yet to apply has been waiting.
  Duration Lag() const { return queue_.Lag(); }
  // A client of the server that it reads through now. For any thread.
  kube::Client client() const { return uplink_.client().Cancellable({}); }

  // Orders a live::Compare of those keys, and returns its ticket.
  uint64_t Compare(std::span<const model::ObjectKey> keys);
  // Up to this ticket they are over, and the cluster has taken in what they showed to be missing.
  uint64_t compared() const { return HasSynced() ? store_.health().compared : 0; }

 private:
  // A collection of which only what is in focus is read.
  struct Focused {
    kube::Collection whole;
    std::map<size_t, verify::Listing> parts;  // By source.
  };

  size_t Reflect(const kube::Collection& collection);
  void Refocus(Focused& focused);
  void CompareRegularly(const std::stop_token& stop);
  void ServeOrders(const std::stop_token& stop);
  // Tries until it succeeds, and returns how long the lists took.
  Duration Audit(const std::set<model::ObjectKey>& keys, uint64_t ticket,
                 const std::stop_token& stop);

  const InformerOptions options_;
  Clock& clock_;
  DeltaQueue queue_;
  Batch batch_;
  Store store_;
  std::optional<Focus> focus_ = options_.focus;
  std::vector<Focused> focused_;

  std::mutex mutex_;  // For the orders.
  std::condition_variable_any ordered_;
  std::set<model::ObjectKey> orders_;
  uint64_t ticket_ = 0;

  // These run threads that use the rest, so they are destroyed first. Orders have their own, so
  // that they never wait for the long lists of a regular comparison.
  Uplink uplink_;
  Task<> regular_task_;
  Task<> order_task_;
};

}  // namespace truestatus::live
