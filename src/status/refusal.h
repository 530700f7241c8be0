#pragma once

#include <optional>
#include <span>
#include <string>

#include "model/refusal.h"
#include "status/facts.h"

namespace truestatus::status {

// The latest word that a controller's pods were refused.
struct CreateRefusal {
  model::Refusal refusal;
  model::Symbol message;  // Whole, and so not for a report or a capture.
  model::Stamp when;
  // Empty while the facts bear it out. Else why it is history: "resourcequota/q has room now".
  std::string outdated;

  bool by_quota() const {
    return refusal.by == model::Refusal::By::kQuota ||
           refusal.by == model::Refusal::By::kQuotaNeedsRequests;
  }
};

// From the owner's FailedCreate Events and its ReplicaFailure condition.
std::optional<CreateRefusal> FindCreateRefusal(const model::Meta& owner,
                                               std::span<const model::Condition> conditions,
                                               const Facts& facts);

}  // namespace truestatus::status
