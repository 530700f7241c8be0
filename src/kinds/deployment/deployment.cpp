#include "kinds/deployment/deployment.h"

#include <algorithm>
#include <limits>
#include <string>
#include <tuple>
#include <vector>

#include "kinds/describe.h"
#include "kinds/rollout/assess.h"

namespace truestatus::kinds {
namespace {

void ReadDeployment(const Value& object, Deployment& deployment) {
  const Value spec = object["spec"];
  const Value status = object["status"];
  ReadWorkload(spec, status, deployment);
  deployment.replicas = spec["replicas"].Count(1);
  deployment.strategy = ReadStrategy(spec["strategy"]);
  const Value rolling = spec["strategy"]["rollingUpdate"];
  deployment.max_surge = ReadIntOrPercent(rolling["maxSurge"]).value_or(deployment.max_surge);
  deployment.max_unavailable =
      ReadIntOrPercent(rolling["maxUnavailable"]).value_or(deployment.max_unavailable);
  deployment.paused = spec["paused"].Flag();
  constexpr int32_t kNoDeadline = std::numeric_limits<int32_t>::max();
  const int32_t deadline = spec["progressDeadlineSeconds"].Count(kNoDeadline);
  if (deadline != kNoDeadline) deployment.progress_deadline = Seconds{deadline};
  deployment.status = {.replicas = status["replicas"].Count(),
                       .updated = status["updatedReplicas"].Count(),
                       .ready = status["readyReplicas"].Count(),
                       .available = status["availableReplicas"].Count(),
                       .unavailable = status["unavailableReplicas"].Count(),
                       .terminating = status["terminatingReplicas"].OptionalCount()};
}

std::string Glance(const DeploymentStatus& status, int32_t wanted) {
  return CountsText(wanted, status.available, status.ready,
                    int64_t{status.replicas} - status.updated);
}

void NoteProgress(TreeNode& branch, const Deployment& deployment,
                  const DeploymentRecount& recount) {
  if (deployment.paused) {
    branch.notes.emplace_back(recount.new_set == nullptr
                                  ? "it is paused, so its new template is not rolled out"
                                  : "it is paused");
  }
  const model::Condition& progress = model::FindCondition(deployment.conditions, "Progressing");
  if (progress.reason == "ProgressDeadlineExceeded") {
    branch.notes.emplace_back("its rollout has exceeded its progress deadline");
  } else if (progress.status == model::Truth::kFalse) {
    explain::NoteCondition(branch, progress);
  }
  if (deployment.strategy == Strategy::kRecreate && !deployment.paused &&
      recount.status.updated < deployment.replicas) {
    branch.notes.emplace_back(
        "its strategy is Recreate: new pods wait until all old ones are gone");
  }
}

// Newest first. Those of earlier rollouts that have nothing left to show become one line.
void AddReplicaSets(TreeBuilder& builder, TreeNode& parent, const DeploymentRecount& recount) {
  std::vector<const ReplicaSet*> sets(recount.replica_sets.rbegin(), recount.replica_sets.rend());
  std::stable_partition(sets.begin(), sets.end(),
                        [&](const auto* set) { return set == recount.new_set; });
  std::vector<explain::Member> retired;
  for (const ReplicaSet* set : sets) {
    TreeNode branch = explain::BuildTree(builder, model::KeyOf(*set));
    const bool is_new = set == recount.new_set;
    if (builder.folds() && !is_new && set->replicas == 0 && set->status.replicas == 0 &&
        branch.children.empty() && branch.verdict() <= verify::Verdict::kUnknown) {
      retired.push_back({model::KeyOf(*set)});
      continue;
    }
    branch.outdated = !is_new;
    if (!is_new || sets.size() > 1) branch.remark = is_new ? "new" : "old";
    parent.children.push_back(std::move(branch));
  }
  explain::AddFold(parent, std::move(retired), "old ReplicaSet", "scaled to 0");
}

TreeNode ExplainDeployment(TreeBuilder& builder, const Deployment& deployment) {
  TreeNode branch = StartWorkload(builder, Deployment::kKind, deployment);
  branch.reported = Glance(deployment.status, deployment.replicas);
  const DeploymentRecount& recount = Derived<RecountDeployment>(deployment, builder.facts());
  if (recount.by_pods_alone) {
    explain::AddPods(builder, branch, recount.pods);
    // Pods alone do not show which of them are old.
    TreeBuilder::Settle(
        branch, CountsText(deployment.replicas, recount.status.available, recount.status.ready, 0));
    return branch;
  }
  NoteProgress(branch, deployment, recount);
  AddReplicaSets(builder, branch, recount);
  TreeBuilder::Settle(branch, Glance(recount.status, deployment.replicas));
  return branch;
}

const ReplicaSet* NewestReplicaSet(const model::Meta& deployment, const model::Cluster& cluster) {
  const auto sets = cluster.OwnedBy<ReplicaSet>(deployment);
  const auto newest = std::ranges::max_element(sets, {}, [](const ReplicaSet* set) {
    return std::tuple(!set->meta.deleting(), set->meta.created, set->meta.name.view());
  });
  return newest == sets.end() ? nullptr : *newest;
}

Nudges NudgesOfDeployment(const Finding& finding, const model::Cluster& cluster) {
  const model::ObjectKey& key = finding.object.key;
  if (IsLostEvent(finding)) return {{.object = key, .why = kFillsTheHole, .by_label = true}};
  Nudges nudges;
  const model::Meta* meta = cluster.FindMeta(key);
  if (const auto* set = meta != nullptr ? NewestReplicaSet(*meta, cluster) : nullptr) {
    nudges.push_back(
        {model::KeyOf(*set),
         "A write to one of its ReplicaSets makes the Deployment controller count again, and "
         "leaves the Deployment untouched."});
  }
  nudges.push_back(
      {.object = key,
       .why = "It refreshes the controller's copy of the Deployment. Unlike an annotation, a label "
              "does not raise its generation.",
       .by_label = true});
  return nudges;
}

std::string EffectOnDeployment(const Deployment& deployment, const model::ObjectKey& wrong,
                               const model::Cluster& /*cluster*/) {
  if (wrong.kind == ReplicaSet::kKind) return "takes its counts from it";
  return ShowsReady(deployment.status.ready, deployment.replicas);
}

Standing StandingOfDeployment(TreeBuilder& builder, const Deployment& deployment) {
  const DeploymentStatus status = AsDerived(deployment, builder.facts()).status;
  return StandingOfRollout(builder, deployment, Glance(status, deployment.replicas));
}

}  // namespace

model::Descriptor DescribeDeployment() {
  return Describe<Deployment>(
      {.read = ReadDeployment,
       .captured = R"({
  "spec": {
    "replicas": 1, "selector": 1, "minReadySeconds": 1, "template": "template", "strategy": 1,
    "paused": 1, "progressDeadlineSeconds": 1},
  "status": {
    "observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "readyReplicas": 1,
    "availableReplicas": 1, "unavailableReplicas": 1, "terminatingReplicas": 1,
    "conditions": "conditions"}})",
       .shape = Shape{.parts = Shape::Parts::kSpecAndStatusThatStartsEmpty,
                      .last_field = "status.updatedReplicas",
                      .marks = {"spec.strategy"},
                      .also = kTemplatesContainers}},
      {.edges = Edges{{Relation::kOwns, ReplicaSet::kKind},
                      {.relation = Relation::kSelects,
                       .to = model::Pod::kKind,
                       .cached = false,
                       .fallback = true}},
       .rules = Rules{{rule::kDeploymentStatusWrong,
                       "A Deployment's status does not follow its ReplicaSets"},
                      {rule::kDeploymentScaleIgnored,
                       "A Deployment's ReplicaSets do not follow its size"}},
       .judge = JudgeDeployment,
       .explain = ExplainDeployment,
       .standing = StandingOfDeployment,
       .nudges = NudgesOfDeployment,
       .effect = EffectOnDeployment});
}

}  // namespace truestatus::kinds
