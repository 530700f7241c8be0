#pragma once

#include <condition_variable>
#include <mutex>
#include <set>
#include <span>
#include <thread>
#include <vector>

#include "live/mirror_feeds.h"

namespace truestatus::live {

// What is to be compared with fresh reads. For any thread.
class AuditOrders {
 public:
  struct Order {
    uint64_t ticket = 0;
    std::set<model::Kind> whole_kinds;
    std::vector<model::ObjectKey> objects;
  };

  uint64_t Add(std::vector<model::ObjectKey> objects);
  void AddKind(model::Kind kind);
  // All that was ordered so far. It waits for there to be any.
  Order Take(const std::stop_token& stop);

 private:
  std::mutex mutex_;
  std::condition_variable_any ordered_;
  Order pending_;
  bool any_ = false;
};

// Compares a mirror with fresh reads, and has the feeds catch up with whatever they are shown to
// have missed. Orders have their own thread, so that they never wait for a regular audit's long
// lists.
class MirrorAuditor {
 public:
  MirrorAuditor(std::span<const kube::Collection> collections, Duration every, AuditOrders& orders,
                const MirrorStore& store, MirrorFeeds& feeds, NewsQueue& queue, OnMishap on_mishap);

 private:
  void AuditRegularly(const std::stop_token& stop);
  void ServeOrders(const std::stop_token& stop);
  // Tries until it succeeds, and returns how long the lists took.
  Duration Audit(const AuditOrders::Order& order, const std::stop_token& stop);
  std::optional<Duration> TryAudit(const AuditOrders::Order& order, const std::stop_token& stop);
  Result<> AddFeed(Comparison& comparison, size_t feed, const AuditOrders::Order& order) const;

  const std::span<const kube::Collection> collections_;
  const Duration every_;
  AuditOrders& orders_;
  const MirrorStore& store_;
  MirrorFeeds& feeds_;
  NewsQueue& queue_;
  const OnMishap on_mishap_;
  std::jthread regular_thread_;
  std::jthread order_thread_;
};

}  // namespace truestatus::live
