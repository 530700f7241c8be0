#include "verify/circumstances.h"

#include <algorithm>

namespace truestatus::verify {
namespace {

// A node's clock dates a pod's readiness, and the controller manager's decides on availability.
constexpr Seconds kClockSkew{5};

// No kubelet is newer than its API server.
std::optional<int> GuessMinor(const model::Cluster& cluster) {
  std::optional<int> minor = model::MinorVersion(cluster.server_version);
  if (minor) return minor;
  for (const model::Node* node : cluster.All<model::Node>()) {
    minor = std::max(minor, model::MinorVersion(node->kubelet_version.view()));
  }
  return minor;
}

}  // namespace

Circumstances::Circumstances(const model::Cluster& judged, const Options& given)
    : cluster(judged),
      options(given),
      minor(GuessMinor(judged)),
      latest_now(given.now + kClockSkew),
      controller_manager(FindControllerManager(judged)) {
  if (options.now_source == NowSource::kNewestEvent) {
    latest_now = options.now + std::chrono::days{365};
  } else if (options.now_source == NowSource::kCapture) {
    latest_now = std::max(options.now, cluster.newest_event().time()) + options.grace;
  }
  if (!options.watched) CollectFreshWrites();
}

// etcd numbers all writes in one sequence, so whatever has a higher resourceVersion than a fresh
// write is fresh too. Events are left out: large clusters keep them in an etcd of their own.
void Circumstances::CollectFreshWrites() {
  for (const model::KindInfo& info : model::AllKinds()) {
    if (info.kind == model::Kind::kEvent) continue;
    cluster.ForEachMeta(info.kind, [&](const model::Meta& meta) {
      const model::Stamp written = std::max(meta.touched, meta.deleted);
      if (meta.resource_version != 0 && IsFresh(written)) {
        fresh_writes_.emplace_back(meta.resource_version, written);
      }
    });
  }
  std::ranges::sort(fresh_writes_);
  for (size_t at = 1; at < fresh_writes_.size(); ++at) {
    fresh_writes_[at].second = std::max(fresh_writes_[at].second, fresh_writes_[at - 1].second);
  }
}

model::Stamp Circumstances::LastWrite(const model::Meta& meta) const {
  const auto later = std::ranges::lower_bound(fresh_writes_, meta.resource_version, {},
                                              [](const auto& write) { return write.first; });
  const model::Stamp by_order =
      later == fresh_writes_.begin() ? model::Stamp() : std::prev(later)->second;
  return std::max({meta.created, meta.touched, meta.deleted, by_order});
}

status::Facts Circumstances::FactsAt(Time time, status::View view) const {
  return {cluster, time, view, minor, live() ? options.now : cluster.newest_renewal()};
}

const model::Lease* FindControllerManager(const model::Cluster& cluster) {
  const model::ObjectKey key = ControllerManagerLease();
  return cluster.Find<model::Lease>(key.ns, key.name);
}

model::Stamp LeaseExpiry(const model::Lease& lease) {
  // A standby takes over within a few seconds of the end.
  return lease.renewed.After(lease.duration + kClockSkew);
}

const model::Lease* StoppedControllerManager(const model::Cluster& cluster,
                                             const Options& options) {
  const model::Lease* lease = FindControllerManager(cluster);
  if (lease == nullptr || !lease->renewed) return nullptr;
  // A dump's Leases stop where the dump ends, whatever --now says.
  const model::Stamp read_at = options.now_source == NowSource::kServer
                                   ? options.now
                                   : model::Earliest(options.now, cluster.newest_renewal());
  return LeaseExpiry(*lease) <= read_at ? lease : nullptr;
}

model::ObjectKey ControllerManagerLease() {
  static const model::ObjectKey kKey{model::Kind::kLease, model::Symbol(model::kSystemNamespace),
                                     model::Symbol(model::kControllerManagerLease)};
  return kKey;
}

}  // namespace truestatus::verify
