#include "verify/clocks.h"

#include <algorithm>
#include <vector>

namespace truestatus::verify {
namespace {

// The Leases of the living are all renewed within this time.
constexpr Seconds kRenewalSpread{20};

struct Renewal {
  model::Stamp time;
  uint64_t version = 0;
  bool by_control_plane = false;  // The time is by the clock of one of its machines.
};

std::vector<Renewal> RenewalsIn(const model::Cluster& cluster) {
  std::vector<Renewal> renewals;
  for (const model::Lease* lease : cluster.All<model::Lease>()) {
    if (!lease->renewed) continue;
    const model::Meta& meta = lease->meta;
    const std::string_view name = meta.name.view();
    const bool control_plane = meta.ns == model::kSystemNamespace &&
                               (name.starts_with("kube-") || name.starts_with("apiserver-"));
    const bool stamped = meta.spec_written && !control_plane;
    renewals.push_back({stamped ? meta.spec_written : lease->renewed, meta.resource_version,
                        control_plane || stamped});
  }
  std::ranges::sort(renewals, {}, &Renewal::time);
  return renewals;
}

// The newest time that the control plane gives, or most of the nodes that wrote after it.
model::Stamp AgreedTime(std::span<const Renewal> renewals) {
  Renewal last;
  for (const Renewal& renewal : renewals) {
    if (renewal.by_control_plane) last = renewal;
  }
  std::vector<model::Stamp> later;
  for (const Renewal& renewal : renewals) {
    if (!renewal.by_control_plane && renewal.version >= last.version) later.push_back(renewal.time);
  }
  return later.size() < 2 ? last.time : std::max(last.time, later[(later.size() - 1) / 2]);
}

bool IsAbout(const Renewal& renewal, model::Stamp time) {
  return std::chrono::abs(renewal.time.time() - time.time()) <= kRenewalSpread;
}

}  // namespace

LeaseReading WhenLeasesWereRead(const model::Cluster& cluster, const Options& options) {
  if (options.now_source == NowSource::kServer) return {options.now};
  const std::vector<Renewal> renewals = RenewalsIn(cluster);
  if (renewals.empty()) return {};
  // A dump's Leases stop where the dump ends, whatever --now says. But a time that is no node's
  // can bear out the newest of them.
  model::Stamp vouched = cluster.newest_server_stamp();
  if (options.now_source != NowSource::kNewestEvent) vouched = options.now;
  LeaseReading reading{std::max(AgreedTime(renewals), std::min(renewals.back().time, vouched))};
  for (const Renewal& renewal : renewals) {
    if (renewal.version != 0 && renewal.time.After(kRenewalSpread) >= reading.time) {
      reading.alive_after_version = std::min(reading.alive_after_version, renewal.version);
    }
  }
  return reading;
}

model::Stamp NewestEvent(const model::Cluster& cluster) {
  const std::vector<Renewal> renewals = RenewalsIn(cluster);
  const model::Stamp agreed = std::max(AgreedTime(renewals), cluster.newest_server_stamp());
  const auto witnesses = std::ranges::count_if(
      renewals, [&](const Renewal& renewal) { return IsAbout(renewal, agreed); });
  const Seconds lead = cluster.newest_renewal().time() - agreed.time();
  if (witnesses < 2 || lead <= kRenewalSpread) return cluster.newest_event();
  return std::max(agreed, cluster.newest_event().After(-lead));
}

}  // namespace truestatus::verify
