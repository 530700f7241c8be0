#include "kinds/disruption_budget/disruption_budget.h"

#include <algorithm>
#include <unordered_set>

#include "kinds/replica_set.h"
#include "status/counting.h"

namespace truestatus::kinds {
namespace {

// Sums spec.replicas over the distinct controllers of the pods.
int32_t SumScales(BudgetRecount& recount, const model::Cluster& cluster) {
  std::unordered_set<model::Symbol> seen_owners;
  std::unordered_set<model::ObjectKey> seen_workloads;
  int64_t sum = 0;
  for (const status::Share& share : recount.pods) {
    const model::Meta* child = &share.pod->meta;
    if (!child->owner || !seen_owners.insert(child->owner.uid).second) continue;
    std::optional<model::ObjectKey> workload = cluster.OwnerOf(*child);
    if (workload && workload->kind == ReplicaSet::kKind &&
        cluster.FindMeta(*workload)->owner.kind == "Deployment") {
      child = cluster.FindMeta(*workload);
      workload = cluster.OwnerOf(*child);
    }
    const std::optional<int32_t> scale =
        workload ? cluster.table(workload->kind).ScaleOf(*workload) : std::nullopt;
    if (!scale) {
      recount.unknown_owner = child->owner;
    } else if (seen_workloads.insert(*workload).second) {
      recount.scaled_by.push_back(*workload);
      sum += *scale;
    }
  }
  return status::Saturated(sum);
}

status::Share ShareOfBudget(const model::Pod& pod, const PodDisruptionBudget& budget,
                            const status::Facts& facts, model::Stamp& changes_at) {
  if (pod.meta.deleting()) return {&pod, status::kTotal, status::Shortfall::kTerminating};
  for (const auto& [name, granted] : budget.disrupted_pods) {
    if (name == pod.meta.name && granted.After(kEvictionTimeout) > facts.now) {
      changes_at = model::Earliest(changes_at, granted.After(kEvictionTimeout));
      return {&pod, status::kTotal, status::Shortfall::kDisrupted};
    }
  }
  status::Share share{&pod, status::kTotal};
  status::CountReadiness(share, Seconds{0}, facts);
  return share;
}

}  // namespace

BudgetRecount RecountBudget(const PodDisruptionBudget& budget, const status::Facts& facts) {
  BudgetRecount recount;
  for (const model::Pod* pod : facts.cluster.PodsMatching(budget.meta.ns, budget.selector)) {
    recount.pods.push_back(ShareOfBudget(*pod, budget, facts, recount.changes_at));
  }
  BudgetStatus& status = recount.status;
  if (budget.max_unavailable) {
    status.expected = SumScales(recount, facts.cluster);
    const int32_t spare = Resolve(*budget.max_unavailable, status.expected, Rounding::kUp);
    status.desired_healthy = std::max(0, status::Saturated(int64_t{status.expected} - spare));
  } else if (budget.min_available) {
    status.expected = budget.min_available->percent ? SumScales(recount, facts.cluster)
                                                    : status::CountIn(recount.pods, status::kTotal);
    status.desired_healthy = Resolve(*budget.min_available, status.expected, Rounding::kUp);
  }
  if (recount.unknown_owner) {
    status.expected = budget.status.expected;
    status.desired_healthy = budget.status.desired_healthy;
  }
  status.current_healthy = status::CountIn(recount.pods, status::kReady);
  if (status.expected > 0) {
    status.allowed =
        std::max(0, status::Saturated(int64_t{status.current_healthy} - status.desired_healthy));
  }
  return recount;
}

}  // namespace truestatus::kinds
