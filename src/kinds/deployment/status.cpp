#include "kinds/deployment/deployment.h"

#include <algorithm>
#include <tuple>

#include "base/text.h"
#include "kinds/replica_set.h"
#include "status/counting.h"
#include "status/derivations.h"

namespace truestatus::kinds {
namespace {

std::vector<const ReplicaSet*> ClaimedSets(const Deployment& deployment,
                                           const model::Cluster& cluster) {
  std::vector<const ReplicaSet*> sets;
  for (const ReplicaSet* set : cluster.OwnedBy<ReplicaSet>(deployment.meta)) {
    if (status::StillSelects(deployment.selector, set->meta)) sets.push_back(set);
  }
  std::ranges::sort(sets, {}, [](const ReplicaSet* set) {
    return std::tuple(set->meta.created, set->meta.name.view());
  });
  return sets;
}

// Redaction, or a field that a newer server fills in, can make equal templates differ and
// different ones equal. The revision that the controller copies to the Deployment settles both.
const ReplicaSet* FindNewSet(const Deployment& deployment,
                             std::span<const ReplicaSet* const> oldest_first) {
  const std::string_view revision = deployment.meta.annotations[model::annotation::kRevision];
  const ReplicaSet* oldest_equal = nullptr;
  const ReplicaSet* of_revision = nullptr;
  for (const ReplicaSet* set : oldest_first) {
    const bool equal = set->pod_template.digest == deployment.pod_template.digest;
    if (!revision.empty() && set->meta.annotations[model::annotation::kRevision] == revision) {
      if (equal) return set;
      of_revision = set;
    }
    if (equal && oldest_equal == nullptr) oldest_equal = set;
  }
  // A paused Deployment keeps its revision through an edit of its template.
  const bool controller_found_one = !deployment.paused &&
                                    deployment.observed_generation >= deployment.meta.generation &&
                                    deployment.status.updated > 0;
  return oldest_equal != nullptr || !controller_found_one ? oldest_equal : of_revision;
}

int32_t MostUnavailable(const Deployment& deployment) {
  if (deployment.strategy == Strategy::kRecreate || deployment.replicas <= 0) return 0;
  const int32_t surge = Resolve(deployment.max_surge, deployment.replicas, Rounding::kUp);
  const int32_t most = Resolve(deployment.max_unavailable, deployment.replicas, Rounding::kDown);
  return std::clamp(surge == 0 && most == 0 ? 1 : most, 0, deployment.replicas);
}

// The set's own status, or as corrected its recount, whose pods then join the Deployment's.
ReplicaSetStatus StatusOfSet(const ReplicaSet& set, const status::Facts& facts,
                             DeploymentRecount& into) {
  if (facts.view == status::View::kReported || !facts.Lists(model::Pod::kKind, set.meta.ns)) {
    return set.status;
  }
  const auto& recount = status::Derived<RecountReplicaSet>(set, facts);
  for (status::Share share : recount.pods) {
    if (&set == into.new_set && share.in(status::kTotal)) share.counters |= status::kUpdated;
    into.pods.push_back(share);
  }
  into.changes_at = model::Earliest(into.changes_at, recount.changes_at);
  return recount.status;
}

// A ReplicaSet is named after its Deployment and the hash that its pods carry.
bool BelongsByName(const model::Pod& pod, const Deployment& deployment) {
  const model::Reference& owner = pod.meta.owner;
  return owner.known_kind() == ReplicaSet::kKind &&
         owner.name ==
             deployment.meta.name.str().append("-").append(pod.meta.labels["pod-template-hash"]);
}

DeploymentRecount RecountFromPods(const Deployment& deployment, const status::Facts& facts) {
  DeploymentRecount recount;
  recount.by_pods_alone = true;
  for (const model::Pod* pod :
       facts.cluster.PodsMatching(deployment.meta.ns, deployment.selector)) {
    if (!BelongsByName(*pod, deployment)) continue;
    recount.pods.push_back(
        status::ShareIfActive(*pod, deployment.selector, deployment.min_ready, facts));
  }
  const int32_t replicas = status::CountIn(recount.pods, status::kTotal);
  recount.status = {.replicas = replicas,
                    .updated = std::min(deployment.status.updated, replicas),
                    .ready = status::CountIn(recount.pods, status::kReady),
                    .available = status::CountIn(recount.pods, status::kAvailable)};
  recount.changes_at = status::NextAvailable(recount.pods);
  return recount;
}

}  // namespace

DeploymentRecount RecountDeployment(const Deployment& deployment, const status::Facts& facts) {
  DeploymentRecount recount;
  recount.replica_sets = ClaimedSets(deployment, facts.cluster);
  const model::Extent sets =
      facts.cluster.coverage.Of(ReplicaSet::kKind, deployment.meta.ns.view());
  const bool sets_missing = sets == model::Extent::kAbsent ||
                            (sets == model::Extent::kAssumed && deployment.status.replicas != 0);
  if (recount.replica_sets.empty() && sets_missing) return RecountFromPods(deployment, facts);
  recount.new_set = FindNewSet(deployment, recount.replica_sets);
  DeploymentStatus& status = recount.status;
  const auto add = [](int32_t& sum, int32_t more) { sum = status::Saturated(int64_t{sum} + more); };
  int32_t wanted = 0;
  int32_t terminating = 0;
  bool all_report_terminating = true;
  for (const ReplicaSet* set : recount.replica_sets) {
    const ReplicaSetStatus counts = StatusOfSet(*set, facts, recount);
    add(status.replicas, counts.replicas);
    add(status.ready, counts.ready);
    add(status.available, counts.available);
    add(wanted, set->replicas);
    add(terminating, counts.terminating.value_or(0));
    if (!counts.terminating && set->observed_generation > 0) all_report_terminating = false;
    if (set == recount.new_set) status.updated = counts.replicas;
  }
  status.unavailable = std::max(0, status::Saturated(int64_t{wanted} - status.available));
  if (all_report_terminating) status.terminating = terminating;
  recount.least_available = deployment.replicas - MostUnavailable(deployment);
  recount.complete = status.updated == deployment.replicas &&
                     status.replicas == deployment.replicas &&
                     status.available == deployment.replicas;
  return recount;
}

model::Stamp ProgressDeadline(const Deployment& deployment) {
  const model::Condition& progressing = model::FindCondition(deployment.conditions, "Progressing");
  const bool runs =
      progressing.reason == "ReplicaSetUpdated" || progressing.reason == "NewReplicaSetCreated" ||
      progressing.reason == "FoundNewReplicaSet" || progressing.reason == "DeploymentResumed";
  if (!runs || !deployment.progress_deadline || deployment.paused || deployment.meta.deleting()) {
    return {};
  }
  return progressing.updated.After(*deployment.progress_deadline);
}

std::optional<UnscaledSet> FindUnscaledSet(const Deployment& deployment,
                                           const DeploymentRecount& recount) {
  if (deployment.meta.deleting()) return std::nullopt;
  std::vector<const ReplicaSet*> active;
  std::ranges::copy_if(recount.replica_sets, std::back_inserter(active),
                       [](const ReplicaSet* set) { return set->replicas > 0; });
  // Recreate leaves every set empty for as long as an old pod lingers.
  const bool may_be_waiting = deployment.strategy == Strategy::kRecreate && active.empty();
  // Under a surge limit the new set cannot grow while an old one still reports pods.
  const bool only_new_set = recount.new_set != nullptr && !may_be_waiting &&
                            (active.empty() || active == std::vector{recount.new_set}) &&
                            recount.status.replicas == recount.status.updated;
  if (only_new_set) {
    if (recount.new_set->replicas == deployment.replicas) return std::nullopt;
    return UnscaledSet{recount.new_set, recount.new_set->replicas};
  }
  for (const ReplicaSet* set : active) {
    const auto sized_for = ParseInteger(set->meta.annotations[model::annotation::kDesiredReplicas]);
    if (sized_for && *sized_for != deployment.replicas) {
      return UnscaledSet{set, status::Saturated(*sized_for), true};
    }
  }
  return std::nullopt;
}

}  // namespace truestatus::kinds
