#include "verify/causes.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "status/refusal.h"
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

Cause QuotaCause(const model::Refusal& refusal, std::string_view detail, const model::Symbol& ns,
                 const Context& context) {
  const std::string& quota = refusal.name;
  const std::string false_usage = status::FalseUsageBehind(
      refusal, ns, context.FactsAt(context.options.now, status::View::kReported));
  const bool full = false_usage.empty();
  return {CauseKind::kQuota, quota,
          fmt::format("resourcequota/{} refuses its next pod ({}), and the controller gives up "
                      "before it writes the status",
                      quota, full ? detail : false_usage),
          fmt::format("First {} resourcequota/{}; then nudge the workload.",
                      full ? "raise or free" : "wait for a recount of", quota)};
}

Cause RestoreCause(const model::StaleCache& cache) {
  return {CauseKind::kEtcdRestored, "",
          fmt::format("etcd has likely been restored from a backup: the API server at {} caches "
                      "writes that etcd lacks",
                      cache.server),
          std::string(kRestoreRemedy)};
}

Cause StoppedCause(const model::Lease& lease, const Context& context) {
  const Time heard = context.cluster.heartbeats.LastHeard(lease).time();
  return {CauseKind::kControllerManagerStopped, "",
          fmt::format("no controller manager is at work: its Lease was last renewed {} ago",
                      FormatAge(context.options.now - heard)),
          "Start kube-controller-manager, or find in its log why it does not lead."};
}

}  // namespace

bool IsControllersFault(const Finding& finding) {
  return !finding.object.key.kind->custom && finding.blame.component != kKubelet &&
         finding.blame.component != kAggregator;
}

std::vector<Outage> FindOutages(const Context& context) {
  std::vector<Outage> outages;
  if (const model::StaleCache* ahead = model::FindAhead(context.cluster.stale_caches)) {
    outages.push_back({RestoreCause(*ahead), {"kube-apiserver"}});
  }
  if (context.controller_manager_stopped) {
    const model::Lease& lease = *context.controller_manager;
    const std::string_view holder = lease.holder.view();
    outages.push_back(
        {StoppedCause(lease, context),
         {"kube-controller-manager", std::string(holder.substr(0, holder.find('_')))}});
  }
  return outages;
}

model::Stamp AttachCause(Finding& finding, const model::ObjectKey& unit, const Context& context) {
  const bool controllers_fault = IsControllersFault(finding);
  std::vector<Outage> outages = FindOutages(context);
  if (!outages.empty() &&
      (controllers_fault || outages.front().cause.kind == CauseKind::kEtcdRestored)) {
    finding.cause = std::move(outages.front().cause);
    finding.blame = std::move(outages.front().blame);
    finding.advice = finding.cause->remedy;
  } else if (auto stale = FindStaleCache(finding, unit, context.cluster)) {
    finding.blame = {"kube-apiserver", stale->instance};
    finding.cause = std::move(stale);
  }
  if (finding.cause && (finding.verdict == Verdict::kWrong || finding.outlasts_check))
    finding.advice = finding.cause->remedy;
  const model::Lease* lease = context.controller_manager;
  return lease != nullptr && controllers_fault ? LeaseExpiry(*lease, context.cluster)
                                               : model::Stamp();
}

bool GivesUpOnRefusal(const Context& context) { return context.minor.value_or(0) <= 26; }

std::optional<Cause> FindCreateRefusal(const model::Meta& workload, const Context& context) {
  if (!GivesUpOnRefusal(context)) return std::nullopt;
  const model::Cluster& cluster = context.cluster;
  for (const model::ResourceQuota* quota : cluster.In<model::ResourceQuota>(workload.ns)) {
    for (const auto& [resource, used] : quota->used) {
      if ((resource == "pods" || resource == "count/pods") &&
          used >= model::AmountOf(quota->hard, resource)) {
        return QuotaCause({model::Refusal::By::kQuota, quota->meta.name.str()},
                          "no pods are left in it", workload.ns, context);
      }
    }
  }
  const std::optional<status::CreateRefusal> found = status::FindCreateRefusal(
      workload, {}, context.FactsAt(context.options.now, status::View::kReported));
  if (!found || !found->outdated.empty()) return std::nullopt;
  const model::Refusal& refusal = found->refusal;
  if (refusal.by == model::Refusal::By::kQuotaNeedsRequests) {
    Cause cause = QuotaCause(refusal, "it lacks a request or a limit", workload.ns, context);
    cause.remedy = fmt::format("Give its pods each request and limit that resourcequota/{} counts.",
                               refusal.name);
    return cause;
  }
  if (found->by_quota()) {
    const std::string amounts = refusal.Amounts();
    return QuotaCause(refusal, amounts.empty() ? refusal.str() : amounts, workload.ns, context);
  }
  return Cause{CauseKind::kCreateRefused, "", "its next pod is refused: " + RefusalText(refusal),
               "First let the pod be created; then nudge the workload."};
}

std::string RefusalText(const model::Refusal& refusal) {
  const std::string text = refusal.str();
  return text.empty() ? "`kubectl describe` shows why" : text;
}

}  // namespace truestatus::verify
