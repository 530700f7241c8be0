#include "verify/causes.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "verify/chain.h"

namespace truestatus::verify {
namespace {

using model::Staleness;

bool Feeds(const model::StaleCache& cache, model::Kind kind) {
  return cache.kind && std::ranges::count(KindsFeeding(kind), *cache.kind) > 0;
}

// A hole, unlike a frozen cache, harms only what rests on the objects in it.
bool HasHoleBelow(const model::StaleCache& cache, const model::ObjectKey& unit,
                  const model::Cluster& cluster) {
  const std::vector<model::ObjectKey> behind = FactsBehind(cluster, unit);
  const std::unordered_set<model::ObjectKey> facts(behind.begin(), behind.end());
  return std::ranges::any_of(cache.differing, [&](const model::ObjectKey& key) {
    // Nothing is left to say whose child a deleted object was.
    const bool deleted_nearby = cluster.FindMeta(key) == nullptr && key.kind != unit.kind &&
                                (key.ns == unit.ns || key.ns.empty());
    return deleted_nearby || facts.contains(key);
  });
}

Cause StaleCacheCause(const model::StaleCache& cache) {
  const std::string_view state = cache.staleness == Staleness::kFrozen    ? "is frozen"
                                 : cache.staleness == Staleness::kLagging ? "lags behind etcd"
                                                                          : "has lost an event";
  return {CauseKind::kStaleCache, cache.server,
          fmt::format("the API server at {} has a cache of {} that {}, so what reads through it "
                      "is blind",
                      cache.server, cache.resource, state),
          fmt::format("Restart the API server at {}. Restarting a controller will not help.",
                      cache.server)};
}

Cause LostEventCause(const model::StaleCache& cache) {
  return {
      CauseKind::kLostEvent, cache.server,
      fmt::format("the API server at {} lost an event of {}, so the controller sees an old copy",
                  cache.server, cache.resource),
      fmt::format("A nudge refreshes that copy. If more are lost, restart the API server at {}.",
                  cache.server)};
}

std::optional<Cause> FindStaleCache(const Finding& finding, const model::ObjectKey& unit,
                                    const model::Cluster& cluster) {
  std::optional<Cause> lost_event;
  for (const model::StaleCache& cache : cluster.stale_caches) {
    if (!Feeds(cache, finding.object.key.kind)) continue;
    const bool has_object_wrong = std::ranges::count(cache.differing, finding.object.key) > 0;
    if (cache.staleness == Staleness::kHole && has_object_wrong) {
      lost_event = LostEventCause(cache);
    } else if (!IsControllersFault(finding)) {
      // Each kubelet picks its own API server, so only this very pod ties the two together.
      if (has_object_wrong) return StaleCacheCause(cache);
    } else if (cache.staleness != Staleness::kHole || HasHoleBelow(cache, unit, cluster)) {
      return StaleCacheCause(cache);
    }
  }
  return lost_event;
}

Cause QuotaCause(const std::string& quota, std::string_view detail) {
  return {CauseKind::kQuota, quota,
          fmt::format("resourcequota/{} refuses its next pod ({}), and the controller gives up "
                      "before it writes the status",
                      quota, detail),
          fmt::format("First raise or free resourcequota/{}; then nudge the workload.", quota)};
}

std::optional<Cause> RefusalIn(const model::Event& event) {
  constexpr std::string_view kMark = "exceeded quota: ";
  if (event.reason != "FailedCreate") return std::nullopt;
  std::string_view message = event.message.view();
  if (const size_t mark = message.find(kMark); mark != std::string_view::npos) {
    message.remove_prefix(mark + kMark.size());
    const size_t comma = std::min(message.find(", "), message.size());
    return QuotaCause(std::string(message.substr(0, comma)),
                      message.substr(std::min(comma + 2, message.size())));
  }
  return Cause{CauseKind::kCreateRefused, "", fmt::format("its next pod is refused: {}", message),
               "First let the pod be created; then nudge the workload."};
}

}  // namespace

bool IsControllersFault(const Finding& finding) { return finding.blame.component != kKubelet; }

model::Stamp AttachCause(Finding& finding, const model::ObjectKey& unit,
                         const Circumstances& circumstances) {
  const bool controllers_fault = IsControllersFault(finding);
  const model::Lease* stopped =
      StoppedControllerManager(circumstances.cluster, circumstances.options);
  if (stopped != nullptr && controllers_fault) {
    finding.cause = {CauseKind::kControllerManagerStopped, "",
                     DescribeStopped(*stopped, circumstances.options.now),
                     "Start kube-controller-manager, or find in its log why it does not lead."};
    const std::string_view holder = stopped->holder.view();
    finding.blame = {"kube-controller-manager", std::string(holder.substr(0, holder.find('_')))};
  } else if (auto stale = FindStaleCache(finding, unit, circumstances.cluster)) {
    finding.blame = {"kube-apiserver", stale->instance};
    finding.cause = std::move(stale);
  }
  if (finding.cause && finding.verdict == Verdict::kWrong) finding.advice = finding.cause->remedy;
  const model::Lease* lease = circumstances.controller_manager;
  return lease != nullptr && controllers_fault ? LeaseExpiry(*lease) : model::Stamp();
}

bool GivesUpOnRefusal(const Circumstances& circumstances) {
  return circumstances.minor.value_or(0) <= 26;
}

std::optional<Cause> FindCreateRefusal(const model::Meta& workload,
                                       const Circumstances& circumstances) {
  if (!GivesUpOnRefusal(circumstances)) return std::nullopt;
  const model::Cluster& cluster = circumstances.cluster;
  const auto quotas = cluster.QuotasIn(workload.ns);
  for (const model::ResourceQuota* quota : quotas) {
    for (const auto& [resource, hard, used] : quota->limits) {
      if (used >= hard && (resource == "pods" || resource == "count/pods")) {
        return QuotaCause(quota->meta.name.str(), "no pods are left in it");
      }
    }
  }
  const auto warnings = cluster.WarningsAbout(workload);
  const auto newest = std::ranges::max_element(
      warnings, {}, [](const model::Event* event) { return event->meta.touched; });
  std::optional<Cause> refusal = newest == warnings.end() ? std::nullopt : RefusalIn(**newest);
  // An Event outlives the quota that caused it, and the room made in that quota.
  const bool outdated = refusal && refusal->kind == CauseKind::kQuota &&
                        cluster.coverage.Of(model::Kind::kResourceQuota, workload.ns.view()) ==
                            model::Extent::kProven &&
                        std::ranges::none_of(quotas, [&](const model::ResourceQuota* quota) {
                          return quota->meta.name == refusal->instance &&
                                 quota->meta.spec_written <= (*newest)->meta.touched;
                        });
  return outdated ? std::nullopt : refusal;
}

std::string DescribeStopped(const model::Lease& controller_manager, Time now) {
  return fmt::format("no controller manager is at work: its Lease was last renewed {} ago",
                     FormatAge(now - controller_manager.renewed.time()));
}

}  // namespace truestatus::verify
