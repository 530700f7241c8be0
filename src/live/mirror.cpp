#include "live/mirror.h"

#include <array>
#include <utility>

#include "live/mirror_auditor.h"

namespace truestatus::live {

std::string_view Name(Mishap mishap) {
  constexpr std::array<std::string_view, 6> kNames{"bad-event", "expired", "failed",
                                                   "gap",       "behind",  "moved"};
  return kNames[static_cast<size_t>(mishap)];
}

struct Mirror::State {
  State(const kube::Client& client, MirrorOptions given)
      : options(std::move(given)),
        collections(CollectionsOf(options)),
        store(collections),
        feeds(client, collections, options.apiservers, queue, Reporter()),
        auditor(collections, options.compare_every, orders, store, feeds, queue, Reporter()) {}

  OnMishap Reporter() {
    return [this](Mishap mishap, std::optional<model::Kind> kind, const Error& error) {
      // Only a fresh read can tell what such an event would have said.
      if (mishap == Mishap::kBadEvent && kind) orders.AddKind(*kind);
      if (options.on_mishap) options.on_mishap(mishap, kind, error);
    };
  }

  const MirrorOptions options;
  const std::vector<kube::Collection> collections;
  NewsQueue queue;
  std::vector<News> batch;
  MirrorStore store;
  AuditOrders orders;
  // These run threads that use the rest, so they are destroyed first.
  MirrorFeeds feeds;
  MirrorAuditor auditor;
};

Mirror::Mirror(const kube::Client& client, MirrorOptions options)
    : state_(std::make_unique<State>(client, std::move(options))) {}

Mirror::~Mirror() = default;

bool Mirror::Wait(Duration timeout, MirrorObserver* observer) {
  MirrorObserver nobody;
  state_->queue.Take(state_->batch, timeout);
  return state_->store.Apply(state_->batch, observer != nullptr ? *observer : nobody);
}

model::Cluster& Mirror::cluster() { return state_->store.cluster(); }

const model::Cluster& Mirror::cluster() const { return state_->store.cluster(); }

void Mirror::Put(model::Object object) { state_->store.Adopt(std::move(object)); }

bool Mirror::listed() const { return state_->store.listed(); }

std::optional<Error> Mirror::Blindness() const {
  return state_->store.Blindness(std::chrono::steady_clock::now());
}

Time Mirror::Now() const {
  return cluster().heartbeats.ClusterTime(
      state_->store.ServerTime(std::chrono::steady_clock::now()));
}

Duration Mirror::Lag() const { return state_->queue.Lag(); }

kube::Client Mirror::client() const { return state_->feeds.link().client; }

uint64_t Mirror::Compare(std::vector<model::ObjectKey> objects) {
  return state_->orders.Add(std::move(objects));
}

bool Mirror::Compared(uint64_t ticket) const {
  return state_->store.compared() >= ticket && !Blindness();
}

}  // namespace truestatus::live
