#include "kinds/disruption_budget/disruption_budget.h"

#include <fmt/core.h>

#include <set>
#include <string>
#include <vector>

#include "base/text.h"
#include "kinds/deployment/deployment.h"
#include "kinds/describe.h"
#include "kinds/stateful_set/stateful_set.h"

namespace truestatus::kinds {
namespace {

void ReadPodDisruptionBudget(const Value& object, PodDisruptionBudget& budget) {
  const Value spec = object["spec"];
  budget.selector = decode::ReadSelector(spec["selector"]);
  if (object["apiVersion"].Text() == "policy/v1beta1" && budget.selector == model::Selector()) {
    budget.selector.absent = true;
  }
  budget.min_available = ReadIntOrPercent(spec["minAvailable"]);
  budget.max_unavailable = ReadIntOrPercent(spec["maxUnavailable"]);

  const Value status = object["status"];
  budget.observed_generation = status["observedGeneration"].Count();
  budget.status = {.expected = status["expectedPods"].Count(),
                   .desired_healthy = status["desiredHealthy"].Count(),
                   .current_healthy = status["currentHealthy"].Count(),
                   .allowed = status["disruptionsAllowed"].Count()};
  status["disruptedPods"].ForEachMember([&](std::string_view pod, const Value& evicted) {
    decode::Touch(budget.meta, budget.disrupted_pods.emplace_back(pod, evicted.When()).second);
  });
  budget.conditions = decode::ReadConditions(status["conditions"], budget.meta);
}

// The API server evicts no running pod that several budgets select, whatever they allow. Returns
// whether that leaves this one no pod to let go.
bool NoteOtherBudgets(TreeNode& branch, const PodDisruptionBudget& budget,
                      std::span<const status::Share> pods, const model::Cluster& cluster) {
  std::set<std::string> others;
  int64_t running = 0;
  int64_t shared = 0;
  for (const status::Share& share : pods) {
    if (!share.pod->active() || share.pod->phase == model::Phase::kPending) continue;
    const auto budgets = cluster.Selecting<PodDisruptionBudget>(*share.pod);
    ++running;
    shared += budgets.size() > 1 ? 1 : 0;
    for (const PodDisruptionBudget* other : budgets) {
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

std::string BudgetText(const BudgetStatus& status, bool blocked) {
  if (!blocked || status.allowed == 0) {
    return fmt::format("{} healthy, {} may go", status.current_healthy, status.allowed);
  }
  return fmt::format("{} healthy, allows {} in vain", status.current_healthy, status.allowed);
}

TreeNode ExplainBudget(TreeBuilder& builder, const PodDisruptionBudget& budget) {
  TreeNode branch = builder.Start(model::KeyOf(budget));
  const BudgetRecount& recount = Derived<RecountBudget>(budget, builder.facts());
  const bool blocked = NoteOtherBudgets(branch, budget, recount.pods, builder.cluster());
  branch.reported = BudgetText(budget.status, blocked);
  branch.remark = fmt::format("needs {}", budget.status.desired_healthy);
  const model::Condition& allowed = model::FindCondition(budget.conditions, "DisruptionAllowed");
  if (allowed.reason == "SyncFailed") explain::NoteCondition(branch, allowed);
  if (budget.selector.absent) {
    branch.notes.emplace_back("it has no selector, so it guards no pod");
  } else if (recount.pods.empty() && builder.facts().Lists(model::Pod::kKind, budget.meta.ns)) {
    branch.notes.push_back(fmt::format("its selector, {}, matches no pod", budget.selector.str()));
  }
  explain::AddPods(builder, branch, recount.pods);
  TreeBuilder::Settle(branch, BudgetText(recount.status, blocked));
  return branch;
}

std::string EffectOnPodDisruptionBudget(const PodDisruptionBudget& /*budget*/,
                                        const model::ObjectKey& wrong,
                                        const model::Cluster& cluster) {
  const model::Pod& pod = *cluster.Find<model::Pod>(wrong.ns, wrong.name);
  if (pod.meta.deleting()) return "";
  return pod.ready.holds() ? "counts it as healthy" : "does not count it as healthy";
}

}  // namespace

model::Descriptor DescribePodDisruptionBudget() {
  return Describe<PodDisruptionBudget>(
      {.read = ReadPodDisruptionBudget,
       .captured = R"({
  "spec": {"selector": 1, "minAvailable": 1, "maxUnavailable": 1},
  "status": {
    "observedGeneration": 1, "expectedPods": 1, "desiredHealthy": 1, "currentHealthy": 1,
    "disruptionsAllowed": 1, "disruptedPods": 1, "conditions": "conditions"}})",
       .shape = Shape{.parts = Shape::Parts::kSpecAndStatus,
                      .last_field = "status.observedGeneration",
                      .marks = {"status.disruptionsAllowed"},
                      .spec_may_be_empty = true}},
      {.edges = Edges{{Relation::kSelects, model::Pod::kKind},
                      {Relation::kOwnsSelected, ReplicaSet::kKind, Role::kFact},
                      {Relation::kOwnsSelected, Deployment::kKind, Role::kFact},
                      {Relation::kOwnsSelected, StatefulSet::kKind, Role::kFact},
                      {Relation::kOwnsSelected, ReplicationController::kKind, Role::kFact}},
       .rules = Rules{{rule::kPdbStatusWrong,
                       "A PodDisruptionBudget miscounts its pods, or what it allows"}},
       .judge = JudgeBudget,
       .explain = ExplainBudget,
       .standing = kOnceItExists,
       .nudges = AnnotateItself,
       .effect = EffectOnPodDisruptionBudget,
       .controller = "disruption-controller"});
}

}  // namespace truestatus::kinds
