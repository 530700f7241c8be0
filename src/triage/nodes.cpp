#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "kinds/daemon_set/daemon_set.h"
#include "kinds/disruption_budget/disruption_budget.h"
#include "report/words.h"
#include "triage/tracer.h"

namespace truestatus::triage {
namespace {

using kinds::PodDisruptionBudget;

// A drain leaves the others where they are.
bool IsEvictedByDrain(const model::Pod& pod) {
  return pod.active() && pod.meta.owner.kind != "DaemonSet" &&
         !pod.meta.annotations.Find(model::annotation::kConfigMirror);
}

Cause BudgetBlocks(const PodDisruptionBudget& budget) {
  const Key key = model::KeyOf(budget);
  return {.code = "budget",
          .object = key,
          .summary = "it allows no eviction",
          .detail = fmt::format("it wants {} healthy, and has {}",
                                Count(budget.status.desired_healthy, "pod"),
                                budget.status.current_healthy),
          .advice = "Add a healthy replica, or loosen the budget.",
          .kubectl = Kubectl("describe", key)};
}

}  // namespace

Trail Tracer::OfAilingNode(const model::Symbol& name) {
  if (name.empty() || !explain::IsAiling(status::HealthOf(name, facts_))) return {};
  return Follow({model::Node::kKind, {}, name});
}

const std::vector<std::string>& Tracer::AilingNodes() {
  if (ailing_nodes_) return *ailing_nodes_;
  ailing_nodes_.emplace();
  for (const model::Node* node : cluster_.All<model::Node>()) {
    if (explain::IsAiling(status::HealthOf(node->meta.name, facts_)))
      ailing_nodes_->push_back(model::KeyOf(*node).str());
  }
  std::ranges::sort(*ailing_nodes_);
  return *ailing_nodes_;
}

std::vector<Cause> Tracer::DrainBlockers(const model::Node& node) {
  std::vector<std::string> bare;
  std::map<Key, Cause> blockers;
  Has(model::Pod::kKind, {});
  Has(PodDisruptionBudget::kKind, {});
  for (const model::Pod* pod : cluster_.PodsOn(node.meta.name)) {
    if (!IsEvictedByDrain(*pod)) continue;
    const auto budgets = cluster_.Selecting<PodDisruptionBudget>(*pod);
    // The API server asks no budget about a pod that is Pending.
    const bool guarded = !budgets.empty() && pod->phase != model::Phase::kPending;
    if (guarded && budgets.size() > 1) {
      std::vector<std::string> names;
      for (const auto* budget : budgets) names.push_back(budget->meta.name.str());
      std::ranges::sort(names);
      const Key workload = WorkloadOf(*pod, cluster_);
      blockers[workload] = {
          .code = "two-budgets",
          .object = workload,
          .summary =
              fmt::format("the budgets {} overlap, so no eviction is granted", NameSome(names)),
          .advice = "Leave each pod only one budget."};
    } else if (guarded && budgets[0]->status.allowed <= 0 &&
               (pod->ready.holds() ||
                budgets[0]->status.current_healthy < budgets[0]->status.desired_healthy)) {
      blockers.try_emplace(model::KeyOf(*budgets[0]), BudgetBlocks(*budgets[0]));
    } else if (!pod->meta.owner) {
      bare.push_back(report::Subject(model::KeyOf(*pod)));
    }
  }
  std::ranges::sort(bare);
  if (!bare.empty()) {
    blockers[model::KeyOf(node)] = {
        .code = "no-controller",
        .object = model::KeyOf(node),
        .summary = "no controller owns " + NameSome(bare),
        .advice =
            "Move such a pod yourself. `drain --force` deletes it, and nothing makes it anew."};
  }
  std::vector<Cause> sorted;
  for (auto& [key, cause] : blockers) sorted.push_back(std::move(cause));
  return sorted;
}

Trail Tracer::OfNode(const model::Node& node) {
  const Key key = model::KeyOf(node);
  Trail trail;
  if (node.ready.status == model::Truth::kAbsent) return {.unknown = true};
  if (const explain::Standing standing = explain::StandingOf(builder_, key);
      standing.state != explain::State::kDone) {
    if (IsYoung(node.meta.created, /*routine=*/true) && node.ready.status == model::Truth::kFalse)
      return {.young = true, .glance = "is joining"};
    false_statuses_.erase(key);  // It would say the same.
    trail = Blame(IdOf(key), {.code = standing.code,
                              .object = key,
                              .summary = standing.summary,
                              .detail = standing.detail,
                              .since = node.ready.holds() ? status::HeartbeatDue(node, cluster_)
                                                          : node.ready.since,
                              .advice = "Bring it back. Force-delete its pods only once the "
                                        "machine is off: they may still be writing.",
                              .kubectl = Kubectl("describe", key)});
    trail.impact = Impact::kDown;
    return trail;
  }
  if (!node.unschedulable) return trail;
  trail.glance = "is cordoned, and cannot be drained";
  for (Cause& blocker : DrainBlockers(node)) {
    const Key at = blocker.object;
    if (at != key && false_statuses_.contains(at)) {
      trail.Add(Follow(at));
    } else {
      trail.Add(Blame(IdOf(at), std::move(blocker)));
    }
  }
  for (const model::Pod* pod : cluster_.PodsOn(node.meta.name)) {
    if (pod->meta.deleting()) trail.Add(Follow(model::KeyOf(*pod)));
  }
  return trail;
}

}  // namespace truestatus::triage
