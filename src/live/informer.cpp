#include "live/informer.h"

#include <algorithm>
#include <array>
#include <utility>

#include "live/reader.h"

namespace truestatus::live {
namespace {

// Regular comparisons spend at most a tenth of the time in lists.
constexpr int kRestPerListing = 10;
constexpr Duration kLeastOrderRest{500};
constexpr kube::Backoff kAfterFailedComparison{Seconds{1}, Seconds{8}};

std::string PulseNamespace(std::span<const kube::Collection> collections) {
  const auto pods = std::ranges::find(collections, model::Pod::kKind, &kube::Collection::kind);
  return pods == collections.end() || pods->ns.empty() ? "default" : pods->ns;
}

model::ObjectKey WholeOf(const kube::Collection& collection) {
  return {collection.kind, model::Symbol(collection.ns), {}};
}

}  // namespace

std::vector<kube::Collection> CollectionsOf(std::span<const model::Kind> kinds,
                                            const std::string& ns) {
  std::vector<kube::Collection> collections;
  for (const model::Kind kind : kinds) {
    if (kind == model::Lease::kKind) {
      collections.push_back({kind, std::string(model::kSystemNamespace), "",
                             "metadata.name=" + std::string(model::kControllerManagerLease)});
    }
    collections.push_back(CollectionOf(kind, ns));
  }
  return collections;
}

Informer::Informer(const kube::Client& client, InformerOptions options)
    : options_(std::move(options)),
      clock_(client.clock()),
      queue_(clock_),
      uplink_(client, PulseNamespace(options_.collections), queue_, options_.on_error,
              options_.pulse),
      regular_task_(clock_),
      order_task_(clock_) {
  if (focus_) focus_->Advance(cluster());
  for (const kube::Collection& collection : options_.collections) Add(collection);
  regular_task_.Start([this](const std::stop_token& stop) { CompareRegularly(stop); });
}

void Informer::Add(const kube::Collection& collection) {
  const bool has_selector =
      !collection.label_selector.empty() ||
      collection.field_selector != CollectionOf(collection.kind, collection.ns).field_selector;
  if (focus_ && !has_selector) {
    Refocus(focused_.emplace_back(Focused{collection}));
  } else {
    Reflect(collection);
  }
}

bool Informer::WidenFor(const verify::Report& report) {
  if (!focus_ || !focus_->Heed(report, cluster())) return false;
  for (Focused& focused : focused_) Refocus(focused);
  return true;
}

size_t Informer::Reflect(const kube::Collection& collection) {
  const size_t source = store_.Add(collection);
  uplink_.Reflect(source, collection);
  return source;
}

void Informer::Refocus(Focused& focused) {
  std::vector<verify::Listing> wanted = focus_->ListsOf(focused.whole.kind, focused.whole.ns);
  // The old watch ends first, so that none of its events comes after the list that replaces it.
  std::erase_if(focused.parts, [&](const auto& part) {
    if (std::erase(wanted, part.second) > 0) return false;
    uplink_.Drop(part.first);
    store_.Retire(part.first);
    return true;
  });
  for (const verify::Listing& part : wanted)
    focused.parts.emplace(Reflect(PartOf(focused.whole, part)), part);
}

void Informer::Wait(Duration time, StoreObserver& observer, bool eager) {
  const Instant began = clock_.Now();
  bool changed = false;
  do {
    queue_.Take(batch_, time - clock_.Since(began));
    for (const auto& [source, at, delta] : batch_.items) {
      if (delta.type == kube::Delta::kChanged) options_.on_change(*delta.object);
      if (!delta.json.empty()) options_.on_json(model::KeyOf(*delta.object), delta.json);
      // Only a fresh read can tell what such an event would have said.
      if (delta.type != kube::Delta::kSkipped) continue;
      if (const auto all = store_.Collections(); all.contains(source))
        Compare(std::array{WholeOf(all.at(source))});
    }
    changed = changed || !batch_.items.empty();
    store_.Apply(batch_, observer);
    // To be woken for each event of a stream costs more than a tenth of all the work.
    constexpr Duration kGathering{2};
    constexpr size_t kFew = 32;
    const bool trickles = !batch_.items.empty() && batch_.items.size() < kFew;
    if (!eager && trickles && clock_.Since(began) + kGathering < time) clock_.Sleep(kGathering);
  } while (clock_.Since(began) < time && !(eager && changed));
  while (changed && focus_ && store_.all_heard() && focus_->Advance(cluster())) {
    for (Focused& focused : focused_) Refocus(focused);
  }
}

Time Informer::Now() {
  return cluster().heartbeats.ClusterTime(store_.health().dates.At(clock_.Now()).value_or(Time()));
}

uint64_t Informer::Compare(std::span<const model::ObjectKey> keys) {
  if (!order_task_.started()) {
    order_task_.Start([this](const std::stop_token& stop) { ServeOrders(stop); });
  }
  const std::scoped_lock lock(mutex_);
  orders_.insert(keys.begin(), keys.end());
  ordered_.notify_one();
  return ++ticket_;
}

void Informer::CompareRegularly(const std::stop_token& stop) {
  for (Duration rest = options_.compare_every;;) {
    uplink_.FindServers(options_.apiservers, stop);
    if (!clock_.Sleep(rest, stop)) return;
    std::set<model::ObjectKey> all;
    for (const auto& [source, collection] : store_.Collections()) all.insert(WholeOf(collection));
    rest = std::max(options_.compare_every, Audit(all, 0, stop) * kRestPerListing);
  }
}

void Informer::ServeOrders(const std::stop_token& stop) {
  for (uint64_t served = 0; !stop.stop_requested();) {
    std::unique_lock lock(mutex_);
    clock_.Wait(ordered_, lock, Clock::kForEver, stop, [&] { return ticket_ > served; });
    served = ticket_;
    const std::set<model::ObjectKey> keys = std::exchange(orders_, {});
    lock.unlock();
    clock_.Sleep(std::max(kLeastOrderRest, Audit(keys, served, stop)), stop);
  }
}

Duration Informer::Audit(const std::set<model::ObjectKey>& keys, uint64_t ticket,
                         const std::stop_token& stop) {
  for (int failures = 0; !stop.stop_requested();
       clock_.Sleep(kAfterFailedComparison.After(failures++), stop)) {
    const kube::Client link = uplink_.client();
    std::stop_source cancel;
    const std::stop_callback on_stop(stop, [&] { cancel.request_stop(); });
    const std::stop_callback on_restart(link.stop(), [&] { cancel.request_stop(); });
    const Result<Comparison> found =
        live::Compare(link.Cancellable(cancel.get_token()), store_, keys);
    if (cancel.stop_requested()) continue;
    if (found && !found->missed.empty()) uplink_.CatchUp(found->missed, stop);
    queue_.Update([&](Health& health) {
      health.comparison =
          found.map([&](const auto&) { health.compared = std::max(health.compared, ticket); });
    });
    if (found) return found->listing_took;
    options_.on_error(WatchError::kFailed, std::nullopt, found.error());
    uplink_.Leave(link, found.error(), stop);
  }
  return {};
}

}  // namespace truestatus::live
