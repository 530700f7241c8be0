#include "verify/context.h"

#include <algorithm>

#include "status/node.h"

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

// One that runs without leader election leaves an old Lease standing, and goes on creating pods.
bool WorksWithoutLease(const model::Cluster& cluster, model::Stamp expiry) {
  const model::Stamp well_after = expiry.After(std::chrono::hours(1));
  if (cluster.newest_server_stamp() <= well_after) return false;
  bool works = false;
  cluster.ForEachMeta(model::Pod::kKind, [&](const model::Meta& meta) {
    if (works || meta.created <= well_after) return;
    works = meta.owner.known_kind().value_or(model::Node::kKind) != model::Node::kKind;
  });
  return works;
}

bool HasStopped(const model::Lease& lease, const Context& context) {
  const model::Cluster& cluster = context.cluster;
  const model::Stamp expiry = LeaseExpiry(lease, cluster);
  const LeaseReading& read = context.leases_read;
  return expiry && read.time && expiry <= model::Earliest(context.options.now, read.time) &&
         lease.meta.resource_version <= read.alive_after_version &&
         !WorksWithoutLease(cluster, expiry);
}

}  // namespace

Context::Context(const model::Cluster& judged, const Options& given)
    : cluster(judged),
      options(given),
      minor(GuessMinor(judged)),
      latest_now(given.now + kClockSkew),
      leases_read(WhenLeasesWereRead(judged, given)),
      controller_manager(FindControllerManager(judged)) {
  controller_manager_stopped =
      controller_manager != nullptr && HasStopped(*controller_manager, *this);
  if (options.now_source == NowSource::kNewestEvent) {
    latest_now = options.now + std::chrono::days{365};
  } else if (options.now_source == NowSource::kCapture) {
    latest_now = std::max(options.now, cluster.newest_event().time()) + options.grace;
  }
  if (!options.watched) fresh_writes_ = FreshWrites(cluster, options.now - options.grace);
}

model::Stamp Context::LastWrite(const model::Meta& meta) const {
  return std::max({meta.created, meta.touched, meta.deleted, fresh_writes_.NotBefore(meta)});
}

status::Facts Context::FactsAt(Time time, status::View view) const {
  return {cluster,     time, view, minor, leases_read.time, leases_read.alive_after_version,
          &derivations};
}

const model::Lease* FindControllerManager(const model::Cluster& cluster) {
  const model::ObjectKey key = ControllerManagerLease();
  return cluster.Find<model::Lease>(key.ns, key.name);
}

model::Stamp LeaseExpiry(const model::Lease& lease, const model::Cluster& cluster) {
  // A standby takes over within a few seconds of the end.
  return std::max(cluster.heartbeats.LastHeard(lease).After(lease.duration + kClockSkew),
                  cluster.heartbeats.InDoubtUntil(lease));
}

std::vector<model::ObjectKey> LateLeases(const model::Cluster& cluster, Time now) {
  std::vector<model::ObjectKey> late;
  for (const model::Lease* lease : cluster.All<model::Lease>()) {
    if (cluster.heartbeats.InDoubtUntil(*lease) <= now) continue;
    const Seconds age = now - cluster.heartbeats.LastHeard(*lease).time();
    const bool matters =
        model::KeyOf(*lease) == ControllerManagerLease()
            ? age > lease->renewal_period()
            : age > lease->duration &&
                  status::HealthOf(lease->meta.name,
                                   {.cluster = cluster, .now = now, .leases_read = now}) ==
                      status::NodeHealth::kReady;
    if (matters) late.push_back(model::KeyOf(*lease));
  }
  return late;
}

model::ObjectKey ControllerManagerLease() {
  static const model::ObjectKey kKey{model::Lease::kKind, model::Symbol(model::kSystemNamespace),
                                     model::Symbol(model::kControllerManagerLease)};
  return kKey;
}

}  // namespace truestatus::verify
