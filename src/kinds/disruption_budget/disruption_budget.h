#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "kinds/workload.h"
#include "model/meta.h"
#include "status/facts.h"

namespace truestatus::kinds {

struct BudgetStatus {
  int32_t expected = 0;
  int32_t desired_healthy = 0;
  int32_t current_healthy = 0;
  int32_t allowed = 0;

  bool operator==(const BudgetStatus&) const = default;
};

struct PodDisruptionBudget {
  static constexpr model::KindInfo kInfo{.name = "PodDisruptionBudget",
                                         .api_version = "policy/v1",
                                         .plural = "poddisruptionbudgets",
                                         .short_name = "pdb"};
  static constexpr model::Kind kKind{kInfo};

  model::Meta meta;
  model::Selector selector;  // In policy/v1beta1 an empty one is read as absent.
  std::optional<IntOrPercent> min_available;
  std::optional<IntOrPercent> max_unavailable;
  int32_t observed_generation = 0;
  BudgetStatus status;
  std::vector<std::pair<model::Symbol, model::Stamp>> disrupted_pods;
  std::vector<model::Condition> conditions;
};

namespace rule {
inline constexpr std::string_view kPdbStatusWrong = "pdb-status-wrong";
}  // namespace rule

// How long the controller waits for a pod whose eviction it has granted to be deleted.
inline constexpr Seconds kEvictionTimeout{120};

struct BudgetRecount : status::Recount<BudgetStatus> {
  // The workloads whose spec.replicas make up expectedPods.
  std::vector<model::ObjectKey> scaled_by;
  // An owner whose size is needed, but is not in the input or is a custom resource. Then
  // `expected` and `desired_healthy` are the reported ones.
  model::Reference unknown_owner;
};

BudgetRecount RecountBudget(const PodDisruptionBudget& budget, const status::Facts& facts);

void JudgeBudget(const PodDisruptionBudget& budget, verify::Inquiry& inquiry);

}  // namespace truestatus::kinds
