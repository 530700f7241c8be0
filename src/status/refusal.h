#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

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

// If the quota refuses only because its status.used is too high, a sentence that says so.
std::string FalseUsageBehind(const model::Refusal& refusal, const model::Symbol& ns,
                             const Facts& facts);

// "team has no pods left", for each quota there that would refuse most pods.
std::vector<std::string> ExhaustedQuotas(const model::Symbol& ns, const model::Cluster& cluster);

// By when a controller that goes on failing has said so again.
model::Stamp QuietAfterFailure(const model::Event& warning);

}  // namespace truestatus::status
