#include <fmt/core.h>

#include <set>
#include "base/text.h"
#include "explain/grower.h"
#include "status/budget.h"

namespace truestatus::explain {
namespace {

// The API server evicts no running pod that several budgets select, whatever they allow. Returns
// whether that leaves this one no pod to let go.
bool NoteOtherBudgets(Branch& branch, const model::PodDisruptionBudget& budget,
                      std::span<const status::Share> pods, const model::Cluster& cluster) {
  std::set<std::string> others;
  int64_t running = 0;
  int64_t shared = 0;
  for (const status::Share& share : pods) {
    if (!share.pod->active() || share.pod->phase == model::Phase::kPending) continue;
    const auto budgets = cluster.BudgetsSelecting(*share.pod);
    ++running;
    shared += budgets.size() > 1 ? 1 : 0;
    for (const model::PodDisruptionBudget* other : budgets) {
      if (other->meta.name != budget.meta.name) others.insert(model::KeyOf(*other).str());
    }
  }
  if (shared == 0) return false;
  branch.notes.push_back(fmt::format(
      "the API server refuses to evict {}, since more than one budget selects {}: also {}",
      shared == running ? "any of its pods" : fmt::format("{} of its pods", shared),
      shared == 1 ? "it" : "them", NameSome(std::vector(others.begin(), others.end()))));
  return shared == running;
}

std::string BudgetText(const model::BudgetStatus& status, bool blocked) {
  if (!blocked || status.allowed == 0) {
    return fmt::format("{} healthy, {} may go", status.current_healthy, status.allowed);
  }
  return fmt::format("{} healthy, allows {} in vain", status.current_healthy, status.allowed);
}

void NoteCondition(Branch& branch, const model::Condition& condition) {
  branch.notes.push_back(fmt::format("{}: {}", condition.reason.view(), condition.message.view()));
}

}  // namespace

Branch GrowBudget(Grower& grower, const model::PodDisruptionBudget& budget) {
  Branch branch = grower.Start(model::KeyOf(budget));
  const status::BudgetRecount recount = status::RecountBudget(budget, grower.facts());
  const bool blocked = NoteOtherBudgets(branch, budget, recount.pods, grower.cluster());
  branch.reported = BudgetText(budget.status, blocked);
  branch.remark = fmt::format("needs {}", budget.status.desired_healthy);
  const model::Condition& allowed = model::FindCondition(budget.conditions, "DisruptionAllowed");
  if (allowed.reason == "SyncFailed") NoteCondition(branch, allowed);
  if (budget.selector.absent) {
    branch.notes.emplace_back("it has no selector, so it guards no pod");
  } else if (recount.pods.empty() && grower.Lists(model::Kind::kPod, budget.meta.ns)) {
    branch.notes.push_back(fmt::format("its selector, {}, matches no pod", budget.selector.str()));
  }
  AddPods(grower, branch, recount.pods);
  Grower::Settle(branch, BudgetText(recount.status, blocked));
  return branch;
}

Branch GrowAutoscaler(Grower& grower, const model::HorizontalPodAutoscaler& autoscaler) {
  Branch branch = grower.Start(model::KeyOf(autoscaler));
  branch.reported = Count(autoscaler.current_replicas, "replica");
  branch.remark = fmt::format("wants {}", autoscaler.desired_replicas);
  for (const model::Condition& condition : autoscaler.conditions) {
    // ScalingLimited is the one condition for which True is the news.
    if (condition.holds() == (condition.type == "ScalingLimited")) NoteCondition(branch, condition);
  }
  const model::Reference& target = autoscaler.target;
  const std::optional<model::Kind> kind = target.known_kind();
  const model::ObjectKey key{kind.value_or(model::Kind::kPod), autoscaler.meta.ns, target.name};
  const std::optional<int32_t> scale =
      kind ? status::ScaleOf(key, grower.cluster()) : std::optional<int32_t>();
  if (scale) {
    branch.children.push_back(Grow(grower, key));
  } else {
    branch.children.push_back(
        {.label = fmt::format("{}/{}", Lowercase(target.kind.view()), target.name.view()),
         .remark = kind && grower.Lists(*kind, key.ns) ? "not found" : "not read"});
  }
  Grower::Settle(branch, scale ? Count(*scale, "replica") : std::string(kCannotTell));
  return branch;
}

}  // namespace truestatus::explain
