#pragma once

#include <vector>

#include "status/counting.h"

namespace truestatus::status {

// How long the controller waits for a pod whose eviction it has granted to be deleted.
inline constexpr Seconds kEvictionTimeout{120};

struct BudgetRecount : Recount<model::BudgetStatus> {
  // The workloads whose spec.replicas make up expectedPods.
  std::vector<model::ObjectKey> scaled_by;
  // An owner whose size is needed, but is not in the input or is a custom resource. Then
  // `expected` and `desired_healthy` are the reported ones.
  model::Reference unknown_owner;
};

BudgetRecount RecountBudget(const model::PodDisruptionBudget& budget, const Facts& facts);

}  // namespace truestatus::status
