#include "kinds/replica_set.h"

#include <string>
#include <vector>

#include "kinds/describe.h"
#include "kinds/inaction.h"
#include "status/counting.h"
#include "verify/tally.h"

namespace truestatus::kinds {
namespace {

void ReadReplicaSet(const Value& object, ReplicaSet& set) {
  const Value spec = object["spec"];
  const Value status = object["status"];
  ReadWorkload(spec, status, set);
  set.replicas = spec["replicas"].Count(1);
  set.status = {.replicas = status["replicas"].Count(),
                .fully_labeled = status["fullyLabeledReplicas"].Count(),
                .ready = status["readyReplicas"].Count(),
                .available = status["availableReplicas"].Count(),
                .terminating = status["terminatingReplicas"].OptionalCount()};
}

verify::Tallies TallyReplicaSet(const ReplicaSetStatus& said, const ReplicaSetStatus& actual,
                                bool observed) {
  verify::Tallies tallies{{"status.replicas", said.replicas, actual.replicas, status::kTotal},
                          {"status.readyReplicas", said.ready, actual.ready, status::kReady},
                          {"status.terminatingReplicas", said.terminating,
                           actual.terminating.value_or(0), status::kTerminating}};
  if (observed) {
    tallies.insert(tallies.begin() + 2, {{"status.availableReplicas", said.available,
                                          actual.available, status::kAvailable},
                                         {"status.fullyLabeledReplicas", said.fully_labeled,
                                          actual.fully_labeled, status::kLabeled}});
  }
  return tallies;
}

void JudgeReplicaSet(const ReplicaSet& set, Inquiry& inquiry) {
  const bool observed = verify::CheckObserved(set.meta, set.observed_generation, inquiry);
  const auto& recount = Derived<RecountReplicaSet>(set, inquiry.facts());
  const verify::Headcount headcount{model::Pod::kKind, recount.status.replicas, set.status.replicas,
                                    set.replicas, recount.pods.empty()};
  if (!verify::HasChildren(headcount, inquiry)) return;
  inquiry.WakeAt(recount.changes_at);

  const std::string_view rule = inquiry.subject().key.kind == ReplicaSet::kKind
                                    ? rule::kReplicaSetStatusWrong
                                    : rule::kReplicationControllerStatusWrong;
  const auto retally = [&](const status::Facts& facts) {
    return TallyReplicaSet(set.status, Derived<RecountReplicaSet>(set, facts).status, observed);
  };
  const verify::Tallies miscounts = verify::FindMiscounts(retally, inquiry);
  if (miscounts.empty()) {
    if (observed && headcount.actual == headcount.reported &&
        !model::FindCondition(set.conditions, "ReplicaFailure").holds()) {
      CheckPodCount({set.meta, recount.pods, false}, headcount.actual, set.replicas, inquiry);
    }
    return verify::DoubtAvailability(rule, recount.changes_at, inquiry, retally);
  }
  inquiry.Report(verify::DescribeMiscounts(rule, miscounts, recount.pods, inquiry),
                 verify::DateMiscounts(miscounts, recount.pods, set.meta, headcount, inquiry));
}

std::string Glance(const ReplicaSetStatus& status, int32_t wanted) {
  return CountsText(wanted, status.available, status.ready, 0);
}

template <typename T>
TreeNode ExplainReplicaSet(TreeBuilder& builder, const T& set) {
  TreeNode branch = StartWorkload(builder, T::kKind, set);
  const auto& recount = Derived<RecountReplicaSet>(set, builder.facts());
  branch.reported = Glance(set.status, set.replicas);
  AddMissing(builder, branch, set, set.replicas,
             Existing(builder, set.meta, set.status.replicas, recount.status.replicas));
  explain::AddPods(builder, branch, recount.pods);
  TreeBuilder::Settle(branch, Glance(recount.status, set.replicas));
  return branch;
}

std::string EffectOnReplicaSet(const ReplicaSet& set, const model::ObjectKey& /*wrong*/,
                               const model::Cluster& /*cluster*/) {
  return ShowsReady(set.status.ready, set.replicas);
}

template <typename T>
Standing StandingOfReplicaSet(TreeBuilder& builder, const T& set) {
  if (set.observed_generation < set.meta.generation) return Unobserved(set.meta);
  const bool verified = builder.facts().Lists(model::Pod::kKind, set.meta.ns);
  ReplicaSetStatus counts = set.status;
  if (verified) {
    const auto& recount = Derived<RecountReplicaSet>(set, builder.facts());
    counts.ready = CountServing(recount.pods, status::kReady);
    counts.available = CountServing(recount.pods, status::kAvailable);
  }
  Standing standing{State::kDone, "available", Glance(counts, set.replicas)};
  if (counts.available < set.replicas) {
    standing = HeldBy(builder, FindHolds(builder, model::KeyOf(set)), standing.summary);
  }
  standing.verified = verified;
  standing.status_behind = standing.state == State::kDone && set.status.available < set.replicas;
  return standing;
}

template <typename T>
model::Descriptor DescribeReplicas(model::Rule rule, std::vector<std::string_view> marks,
                                   int rank) {
  return Describe<T>({.read = ReadReplicaSet,
                      .captured = R"({
  "spec": {"replicas": 1, "selector": 1, "minReadySeconds": 1, "template": "template"},
  "status": {
    "observedGeneration": 1, "replicas": 1, "fullyLabeledReplicas": 1, "readyReplicas": 1,
    "availableReplicas": 1, "terminatingReplicas": 1, "conditions": "conditions"}})",
                      .shape = Shape{.parts = Shape::Parts::kSpecAndStatus,
                                     .last_field = "status.replicas",
                                     .marks = std::move(marks),
                                     .also = kTemplatesContainers,
                                     .rank = rank}},
                     {.edges = Edges{{Relation::kOwns, model::Pod::kKind}, InItsNamespace()},
                      .rules = Rules{rule},
                      .judge = JudgeReplicaSet,
                      .explain = ExplainReplicaSet<T>,
                      .standing = StandingOfReplicaSet<T>,
                      .nudges = AnnotateItself,
                      .effect = EffectOnReplicaSet});
}

}  // namespace

status::Recount<ReplicaSetStatus> RecountReplicaSet(const ReplicaSet& set,
                                                    const status::Facts& facts) {
  status::Recount<ReplicaSetStatus> recount;
  for (const model::Pod* pod : facts.cluster.OwnedBy<model::Pod>(set.meta)) {
    status::Share share = status::ShareIfActive(*pod, set.selector, set.min_ready, facts);
    const bool labeled = pod->meta.labels.Includes(set.pod_template.labels) ||
                         pod->meta.labels.redacted() || set.pod_template.labels.redacted();
    if (share.in(status::kTotal) && labeled) share.counters |= status::kLabeled;
    recount.pods.push_back(share);
  }
  recount.status = {.replicas = status::CountIn(recount.pods, status::kTotal),
                    .fully_labeled = status::CountIn(recount.pods, status::kLabeled),
                    .ready = status::CountIn(recount.pods, status::kReady),
                    .available = status::CountIn(recount.pods, status::kAvailable),
                    .terminating = status::CountIn(recount.pods, status::kTerminating)};
  recount.changes_at = status::NextAvailable(recount.pods);
  return recount;
}

model::Descriptor DescribeReplicaSet() {
  return DescribeReplicas<ReplicaSet>(
      {rule::kReplicaSetStatusWrong, "A ReplicaSet miscounts its pods"},
      {"spec.selector.matchLabels", "spec.selector.matchExpressions"}, /*rank=*/-1);
}

model::Descriptor DescribeReplicationController() {
  return DescribeReplicas<ReplicationController>(
      {rule::kReplicationControllerStatusWrong, "A ReplicationController miscounts its pods"},
      {"spec.selector"}, /*rank=*/-2);
}

}  // namespace truestatus::kinds
