#include "live/mirror_auditor.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace truestatus::live {
namespace {

constexpr int kRestPerListing = 10;  // Regular audits spend at most a tenth of the time in lists.
constexpr Duration kLeastAuditRest{500};
constexpr Seconds kFirstAuditRetry{1};
constexpr Seconds kLongestAuditRetry{8};
// With more, one list of all namespaces is cheaper.
constexpr size_t kMostNamespacesToList = 5;

}  // namespace

uint64_t AuditOrders::Add(std::vector<model::ObjectKey> objects) {
  const std::lock_guard lock(mutex_);
  std::ranges::move(objects, std::back_inserter(pending_.objects));
  any_ = true;
  ordered_.notify_one();
  return ++pending_.ticket;
}

void AuditOrders::AddKind(model::Kind kind) {
  const std::lock_guard lock(mutex_);
  pending_.whole_kinds.insert(kind);
  any_ = true;
  ordered_.notify_one();
}

AuditOrders::Order AuditOrders::Take(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  ordered_.wait(lock, stop, [&] { return any_; });
  any_ = false;
  return std::exchange(pending_, {.ticket = pending_.ticket});
}

MirrorAuditor::MirrorAuditor(std::span<const kube::Collection> collections, Duration every,
                             AuditOrders& orders, const MirrorStore& store, MirrorFeeds& feeds,
                             NewsQueue& queue, OnMishap on_mishap)
    : collections_(collections),
      every_(every),
      orders_(orders),
      store_(store),
      feeds_(feeds),
      queue_(queue),
      on_mishap_(std::move(on_mishap)),
      regular_thread_([this](const std::stop_token& stop) { AuditRegularly(stop); }),
      order_thread_([this](const std::stop_token& stop) { ServeOrders(stop); }) {}

void MirrorAuditor::AuditRegularly(const std::stop_token& stop) {
  AuditOrders::Order everything;
  for (const kube::Collection& each : collections_) everything.whole_kinds.insert(each.kind);
  feeds_.FindServers(stop);
  for (Duration rest = every_; Clock::Real().Sleep(rest, stop); feeds_.FindServers(stop)) {
    rest = std::max(every_, Audit(everything, stop) * kRestPerListing);
  }
}

void MirrorAuditor::ServeOrders(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    Clock::Real().Sleep(std::max(kLeastAuditRest, Audit(orders_.Take(stop), stop)), stop);
  }
}

Duration MirrorAuditor::Audit(const AuditOrders::Order& order, const std::stop_token& stop) {
  for (Seconds retry = kFirstAuditRetry; !stop.stop_requested();
       retry = std::min(retry * 2, kLongestAuditRetry)) {
    if (const std::optional<Duration> took = TryAudit(order, stop)) return *took;
    Clock::Real().Sleep(retry, stop);
  }
  return {};
}

std::optional<Duration> MirrorAuditor::TryAudit(const AuditOrders::Order& order,
                                                const std::stop_token& stop) {
  const MirrorFeeds::Link link = feeds_.link();
  std::stop_source cancel;
  const std::stop_callback on_stop(stop, [&] { cancel.request_stop(); });
  const std::stop_callback on_move(link.left, [&] { cancel.request_stop(); });

  Comparison comparison(link.client, cancel.get_token(), store_);
  const Instant began = std::chrono::steady_clock::now();
  Result<> listed;
  for (size_t feed = 0; feed < collections_.size() && listed; ++feed) {
    listed = AddFeed(comparison, feed, order);
  }
  const auto took = std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now() - began);
  const auto missed = listed.and_then([&] { return comparison.Finish(); });
  if (cancel.stop_requested()) return std::nullopt;

  if (!missed) {
    on_mishap_(Mishap::kFailed, std::nullopt, missed.error());
    queue_.Push({0, news::Compared{order.ticket, missed.error()}}, stop);
    feeds_.Leave(link, missed.error(), stop);
    return std::nullopt;
  }
  if (!missed->empty()) feeds_.CatchUp(*missed, stop);
  queue_.Push({0, news::Compared{order.ticket}}, stop);
  return took;
}

Result<> MirrorAuditor::AddFeed(Comparison& comparison, size_t feed,
                                const AuditOrders::Order& order) const {
  kube::Collection collection = collections_[feed];
  if (collection.kind->only_explains) return {};
  // A single read cannot tell whether an object that is not held is one that a selector leaves out.
  const bool narrowed = !collection.label_selector.empty() || !collection.field_selector.empty();
  std::set<std::string> namespaces;
  for (const model::ObjectKey& key : order.objects) {
    if (key.kind != collection.kind || (!collection.ns.empty() && key.ns != collection.ns))
      continue;
    if (namespaces.size() <= kMostNamespacesToList) namespaces.insert(key.ns.str());
    if (!key.name.empty() && (!narrowed || store_.VersionOf(key))) comparison.AddObject(feed, key);
  }
  if (order.whole_kinds.contains(collection.kind) || namespaces.size() > kMostNamespacesToList) {
    namespaces = {collection.ns};
  }
  for (const std::string& ns : namespaces) {
    collection.ns = ns;
    RETURN_IF_ERROR(comparison.AddList(feed, collection));
  }
  return {};
}

}  // namespace truestatus::live
