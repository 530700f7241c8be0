#include "kinds/stateful_set/stateful_set.h"

#include <fmt/core.h>

#include <string>

#include "base/text.h"
#include "kinds/describe.h"
#include "kinds/rollout/assess.h"

namespace truestatus::kinds {
namespace {

void ReadStatefulSet(const Value& object, StatefulSet& set) {
  const Value spec = object["spec"];
  const Value status = object["status"];
  ReadWorkload(spec, status, set);
  set.replicas = spec["replicas"].Count(1);
  set.first_ordinal = spec["ordinals"]["start"].Count();
  set.parallel = spec["podManagementPolicy"].Text() == "Parallel";
  set.strategy = ReadStrategy(spec["updateStrategy"]);
  const Value rolling = spec["updateStrategy"]["rollingUpdate"];
  set.has_rolling_update = static_cast<bool>(rolling);
  set.partition = rolling["partition"].OptionalCount();
  set.status = {.replicas = status["replicas"].Count(),
                .ready = status["readyReplicas"].Count(),
                .available = status["availableReplicas"].OptionalCount(),
                .current = status["currentReplicas"].Count(),
                .updated = status["updatedReplicas"].Count(),
                .current_revision = status["currentRevision"].Name(),
                .update_revision = status["updateRevision"].Name()};
}

// A terminating pod is of no revision, so the pods that are not updated need not all be old.
int32_t OldPods(const StatefulSetStatus& status) {
  return status.current_revision == status.update_revision ? 0 : status.current;
}

std::string Glance(const StatefulSetStatus& status, int32_t wanted) {
  return CountsText(wanted, status.available.value_or(status.ready), status.ready, OldPods(status));
}

std::string FirstMissingMember(const StatefulSet& set, const model::Cluster& cluster) {
  for (int64_t ordinal = set.first_ordinal;; ++ordinal) {
    const model::Symbol name(fmt::format("{}-{}", set.meta.name.view(), ordinal));
    const auto* pod = cluster.Find<model::Pod>(set.meta.ns, name);
    if (pod == nullptr || pod->meta.owner.uid != set.meta.uid) return name.str();
  }
}

TreeNode ExplainStatefulSet(TreeBuilder& builder, const StatefulSet& set) {
  TreeNode branch = StartWorkload(builder, StatefulSet::kKind, set);
  const auto& recount = Derived<RecountStatefulSet>(set, builder.facts());
  branch.reported = Glance(set.status, set.replicas);
  NoteStrategy(branch, set.strategy, OldPods(set.status) > 0);
  if (set.partition.value_or(0) > 0) {
    branch.notes.push_back(fmt::format("its partition keeps the first {} at the old revision",
                                       Count(*set.partition, "pod")));
  }
  explain::AddPods(
      builder, branch, recount.pods,
      {.has_revisions = true, .knows_revision = !recount.status.update_revision.empty()});
  const int32_t existing =
      Existing(builder, set.meta, set.status.replicas, recount.status.replicas);
  TreeNode* missing = AddMissing(builder, branch, set, set.replicas, existing);
  if (missing != nullptr) {
    missing->remark =
        (missing->count > 1 ? "from " : "") + FirstMissingMember(set, builder.cluster());
  }
  if (missing != nullptr && missing->reason->why == explain::Why::kNotCreated && !set.parallel &&
      recount.status.available.value_or(recount.status.ready) < recount.status.replicas) {
    missing->reason->detail = "by default, each pod waits until those before it are available";
  }
  TreeBuilder::Settle(branch, Glance(recount.status, set.replicas));
  return branch;
}

std::string EffectOnStatefulSet(const StatefulSet& set, const model::ObjectKey& /*wrong*/,
                                const model::Cluster& /*cluster*/) {
  return ShowsReady(set.status.ready, set.replicas);
}

Standing StandingOfStatefulSet(TreeBuilder& builder, const StatefulSet& set) {
  const std::string glance = Glance(AsDerived(set, builder.facts()).status, set.replicas);
  return StandingOfRollout(builder, set, glance);
}

}  // namespace

model::Descriptor DescribeStatefulSet() {
  return Describe<StatefulSet>(
      {.read = ReadStatefulSet,
       .captured = R"({
  "spec": {
    "replicas": 1, "selector": 1, "minReadySeconds": 1, "template": "template", "ordinals": 1,
    "updateStrategy": 1, "podManagementPolicy": 1},
  "status": {
    "observedGeneration": 1, "replicas": 1, "readyReplicas": 1, "availableReplicas": 1,
    "currentReplicas": 1, "updatedReplicas": 1, "currentRevision": 1, "updateRevision": 1,
    "conditions": "conditions"}})",
       .shape = Shape{.parts = Shape::Parts::kSpecAndStatus,
                      .last_field = "status.updatedReplicas",
                      .marks = {"spec.podManagementPolicy", "spec.serviceName"},
                      .also = kTemplatesContainers,
                      .rank = 2}},
      {.edges = Edges{{Relation::kOwns, model::Pod::kKind},
                      {Relation::kOwns, ControllerRevision::kKind, Role::kFact},
                      InItsNamespace()},
       .rules = Rules{{rule::kStatefulSetStatusWrong,
                       "A StatefulSet miscounts its pods, or names the wrong revision"}},
       .judge = JudgeStatefulSet,
       .explain = ExplainStatefulSet,
       .standing = StandingOfStatefulSet,
       .nudges = AnnotateItself,
       .effect = EffectOnStatefulSet});
}

}  // namespace truestatus::kinds
