#include <fmt/core.h>

#include <algorithm>

#include "kinds/describe.h"
#include "kinds/disruption_budget/disruption_budget.h"
#include "verify/tally.h"

namespace truestatus::kinds {
namespace {

// Or else the owners' sizes make up expectedPods.
bool ExpectsItsPods(const PodDisruptionBudget& budget) {
  return budget.min_available && !budget.min_available->percent;
}

verify::Tallies TallyBudget(const PodDisruptionBudget& budget, const BudgetRecount& recount) {
  const BudgetStatus& said = budget.status;
  const BudgetStatus& actual = recount.status;
  return {{"status.currentHealthy", said.current_healthy, actual.current_healthy, status::kReady},
          {"status.expectedPods", said.expected, actual.expected,
           ExpectsItsPods(budget) ? std::optional(status::kTotal) : std::nullopt},
          {"status.desiredHealthy", said.desired_healthy, actual.desired_healthy},
          {"status.disruptionsAllowed", said.allowed, actual.allowed},
          verify::ConditionTally("status.conditions[DisruptionAllowed].status",
                                 model::FindCondition(budget.conditions, "DisruptionAllowed"),
                                 actual.allowed > 0)};
}

// The pods that a budget says it has, against those that it has.
verify::Headcount CountMembers(const PodDisruptionBudget& budget, const BudgetRecount& recount,
                               bool all_pods_listed) {
  const auto pods = static_cast<int32_t>(recount.pods.size());
  // Where the owners' sizes make up expectedPods, pods may be missing with no count saying so.
  // Nor does a finished pod vouch for the list, which a field selector may have narrowed to it.
  const auto active = std::ranges::count_if(
      recount.pods, [](const status::Share& share) { return share.pod->active(); });
  const bool too_few = recount.status.expected > pods ||
                       (!all_pods_listed && !ExpectsItsPods(budget) &&
                        active < std::max(recount.status.expected, budget.status.current_healthy));
  const bool may_have_lost_pods =
      too_few && budget.status.current_healthy > recount.status.current_healthy;
  const bool expects_more = budget.status.expected > recount.status.expected;
  return {model::Pod::kKind, pods,
          expects_more || may_have_lost_pods ? std::max(budget.status.expected, pods + 1) : pods,
          std::nullopt, pods == 0};
}

// Scaling leaves no date, and the controller does not wake for it unless a pod changes.
void AddDatesOfScales(const PodDisruptionBudget& budget, const BudgetRecount& recount,
                      verify::Dating& dating, const Inquiry& inquiry) {
  if (budget.status.expected == recount.status.expected) return;
  const bool pods_match_scale = std::ssize(recount.pods) == recount.status.expected;
  for (const model::ObjectKey& key : recount.scaled_by) {
    const model::Meta& workload = *inquiry.cluster().FindMeta(key);
    dating.since = std::max(dating.since, inquiry.LastWrite(workload));
    dating.dated = dating.dated && (workload.spec_written || pods_match_scale);
  }
}

}  // namespace

void JudgeBudget(const PodDisruptionBudget& budget, Inquiry& inquiry) {
  // A controller that cannot size the owners allows nothing, says so, and keeps no count.
  if (model::FindCondition(budget.conditions, "DisruptionAllowed").reason == "SyncFailed") return;
  if (!verify::CheckObserved(budget.meta, budget.observed_generation, inquiry)) return;
  if (budget.selector.redacted()) {
    return inquiry.CannotTell({"PodDisruptionBudget", budget.meta.ns.str(), "redacted"});
  }
  const BudgetRecount& recount = Derived<RecountBudget>(budget, inquiry.facts());
  const verify::Headcount headcount = CountMembers(
      budget, recount, inquiry.CoverageOf(model::Pod::kKind) == model::Extent::kProven);
  if (!verify::HasChildren(headcount, inquiry)) return;
  inquiry.WakeAt(recount.changes_at);
  if (const auto kind = recount.unknown_owner.known_kind()) inquiry.Lacks(*kind);

  const auto retally = [&](const status::Facts& facts) {
    return TallyBudget(budget, Derived<RecountBudget>(budget, facts));
  };
  const verify::Tallies miscounts = verify::FindMiscounts(retally, inquiry);
  if (miscounts.empty()) return;
  Finding finding =
      verify::DescribeMiscounts(rule::kPdbStatusWrong, miscounts, recount.pods, inquiry);
  finding.evidence.push_back(fmt::format("{} of {} expected pods are healthy, and it needs {}",
                                         recount.status.current_healthy, recount.status.expected,
                                         recount.status.desired_healthy));
  verify::Dating dating =
      verify::DateMiscounts(miscounts, recount.pods, budget.meta, headcount, inquiry);
  AddDatesOfScales(budget, recount, dating, inquiry);
  for (const auto& [pod, granted] : budget.disrupted_pods) {
    dating.since = std::max(dating.since, granted.After(kEvictionTimeout));
  }
  inquiry.Report(std::move(finding), dating);
}

}  // namespace truestatus::kinds
