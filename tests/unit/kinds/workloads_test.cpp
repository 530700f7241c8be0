#include <gtest/gtest.h>

#include "kinds/daemon_set/daemon_set.h"
#include "kinds/deployment/deployment.h"
#include "kinds/disruption_budget/disruption_budget.h"
#include "kinds/job/job.h"
#include "kinds/replica_set.h"
#include "kinds/stateful_set/stateful_set.h"
#include "support/objects.h"

namespace truestatus::kinds {
namespace {

using model::Pod;

TEST(RecountReplicaSetTest, CountsPodsAndPredictsTheNextChange) {
  auto set = WorkloadNamed<kinds::ReplicaSet>("web", "web");
  set.min_ready = 30s;
  const struct {
    const char* name;
    void (*change)(Pod&);
    kinds::ReplicaSetStatus status;  // replicas, labeled, ready, available, terminating
    model::Stamp changes_at;
  } cases[] = {
      {"unready", [](Pod& pod) { SetReadiness(pod, false); }, {1, 1, 0, 0, 0}},
      {"a second short",
       [](Pod& pod) { SetReadiness(pod, true, kNow - 29s); },
       {1, 1, 1, 0, 0},
       kNow + 1s},
      {"on the boundary", [](Pod& pod) { SetReadiness(pod, true, kNow - 30s); }, {1, 1, 1, 1, 0}},
      {"Ready with no time", [](Pod& pod) { pod.ready.since = {}; }, {1, 1, 1, 0, 0}},
      {"Failed outranks Ready",
       [](Pod& pod) { pod.phase = model::Phase::kFailed; },
       {0, 0, 0, 0, 0}},
      {"terminating", [](Pod& pod) { pod.meta.deleted = kNow; }, {0, 0, 0, 0, 1}},
      {"relabelled", [](Pod& pod) { pod.meta.labels = {}; }, {0, 0, 0, 0, 0}},
      {"a namesake's pod", [](Pod& pod) { pod.meta.owner.uid = Symbol("old"); }, {0, 0, 0, 0, 0}},
  };
  for (const auto& want : cases) {
    Pod pod = PodOf(set, "web-a");
    want.change(pod);
    const auto got = RecountReplicaSet(set, {ClusterOf(pod), kNow});
    EXPECT_EQ(got.status, want.status) << want.name;
    EXPECT_EQ(got.changes_at, want.changes_at) << want.name;
  }
}

TEST(RecountDeploymentTest, SumsItsSetsAndFindsTheNewOneByTemplate) {
  auto deployment = WorkloadNamed<kinds::Deployment>("web", "web");
  deployment.replicas = 4;
  auto rolled_back_to = WorkloadNamed<kinds::ReplicaSet>("web-1", "web");
  rolled_back_to.meta.owner = ReferenceTo(deployment);
  rolled_back_to.replicas = 2;
  rolled_back_to.status = {2, 2, 1, 0};
  auto newest = WorkloadNamed<kinds::ReplicaSet>("web-2", "web");
  newest.meta.owner = ReferenceTo(deployment);
  newest.meta.created = kNow;
  newest.pod_template.digest = 2;
  newest.replicas = 3;
  newest.status = {3, 3, 3, 3};
  const model::Cluster cluster = ClusterOf(rolled_back_to, newest);

  const DeploymentRecount got = RecountDeployment(deployment, {cluster, kNow});
  EXPECT_EQ(got.status,
            (kinds::DeploymentStatus{
                .replicas = 5, .updated = 2, .ready = 4, .available = 3, .unavailable = 2}));
  EXPECT_TRUE(got.minimum_available());
  EXPECT_FALSE(got.complete);
}

TEST(RecountDeploymentTest, MaxUnavailableRoundsDown) {
  const struct {
    kinds::IntOrPercent surge, unavailable;
    kinds::Strategy strategy;
    int least_available;
  } cases[] = {
      {{25, true}, {25, true}, kinds::Strategy::kRollingUpdate, 3},
      {{0}, {25, true}, kinds::Strategy::kRollingUpdate, 2},
      {{1}, {9}, kinds::Strategy::kRollingUpdate, 0},
      {{1}, {1}, kinds::Strategy::kRecreate, 3},
  };
  for (const auto& want : cases) {
    kinds::Deployment deployment{{}, 3, want.strategy, want.surge, want.unavailable};
    EXPECT_EQ(RecountDeployment(deployment, {ClusterOf(), kNow}).least_available,
              want.least_available);
  }
}

TEST(FitTest, AddsTheControllersTolerations) {
  using model::TaintEffect;
  const struct {
    const char* taint;
    TaintEffect effect;
    bool runs;
  } cases[] = {
      {"node.kubernetes.io/unschedulable", TaintEffect::kNoSchedule, true},
      {"node.kubernetes.io/unreachable", TaintEffect::kNoExecute, true},
      {"node.kubernetes.io/unreachable", TaintEffect::kNoSchedule, false},
      {"node.kubernetes.io/network-unavailable", TaintEffect::kNoSchedule, false},
      {"gpu", TaintEffect::kPreferNoSchedule, true},
      {"gpu", TaintEffect::kNoExecute, false},
      {"edge", TaintEffect::kNoExecute, true},
  };
  kinds::DaemonSet set;
  set.placement.tolerations = {{Symbol("edge"), model::Operator::kExists}};
  for (const auto& want : cases) {
    model::Node node = ReadyNode("node-1");
    node.taints = {{Symbol(want.taint), {}, want.effect}};
    EXPECT_EQ(FitOf(set, node, nullptr), want.runs ? Fit::kYes : Fit::kNo) << want.taint;
  }
}

TEST(FitTest, AffinityTermsAreAlternativesAndAnEmptyOneFitsNothing) {
  kinds::DaemonSet set;
  set.placement.required_affinity = {kinds::NodeSelectorTerm{}};
  EXPECT_EQ(FitOf(set, ReadyNode("node-1"), nullptr), Fit::kNo);
  set.placement.required_affinity->push_back(
      {.fields = {{Symbol("metadata.name"), model::Operator::kIn, {Symbol("node-1")}}}});
  EXPECT_EQ(FitOf(set, ReadyNode("node-1"), nullptr), Fit::kYes);
  EXPECT_EQ(FitOf(set, ReadyNode("node-2"), nullptr), Fit::kNo);
}

TEST(RecountDaemonSetTest, CountsNodesByTheirOldestPod) {
  const auto set = WorkloadNamed<kinds::DaemonSet>("agent", "agent");
  Pod old = PodOf(set, "z-old");
  old.meta.deleted = kNow;
  Pod surge = PodOf(set, "a-surge");
  surge.meta.created = kNow;
  SetReadiness(surge, false);
  Pod stray = PodOf(set, "stray");
  stray.node = Symbol("tainted");
  Pod orphan = PodOf(set, "orphan");
  orphan.node = Symbol("gone");
  model::Node tainted = ReadyNode("tainted");
  tainted.taints = {{Symbol("gpu"), {}, model::TaintEffect::kNoSchedule}};
  const model::Cluster cluster =
      ClusterOf(ReadyNode("node-1"), ReadyNode("empty"), tainted, old, surge, stray, orphan);
  EXPECT_EQ(RecountDaemonSet(set, {cluster, kNow}).status,
            (kinds::DaemonSetStatus{.desired = 2,
                                    .current = 1,
                                    .misscheduled = 1,
                                    .ready = 1,
                                    .available = 1,
                                    .unavailable = 1}));
}

TEST(RecountStatefulSetTest, ATerminatingMemberIsReadyButOfNoRevision) {
  auto set = WorkloadNamed<kinds::StatefulSet>("db", "db");
  set.status.current_revision = set.status.update_revision = Symbol("db-1");
  const auto member = [&](const char* name) {
    Pod pod = PodOf(set, name);
    pod.meta.labels = {{"app", "db"}, {"controller-revision-hash", "db-1"}};
    return pod;
  };
  Pod leaving = member("db-7");
  leaving.meta.deleted = kNow;
  const model::Cluster cluster = ClusterOf(member("db-0"), leaving, member("db-x"));
  EXPECT_EQ(RecountStatefulSet(set, {cluster, kNow}).status,
            (kinds::StatefulSetStatus{2, 2, 2, 1, 1, Symbol("db-1"), Symbol("db-1")}));
}

TEST(RecountJobTest, AnEndedPodIsEitherReleasedOrUncounted) {
  const auto job = WorkloadNamed<kinds::Job>("task", "task");
  Pod released = PodOf(job, "released");
  End(released, model::Phase::kSucceeded);
  Pod held = PodOf(job, "held");
  End(held, model::Phase::kSucceeded);
  held.tracked_by_job = true;
  const model::Cluster cluster = ClusterOf(PodOf(job, "running"), released, held);
  const JobRecount got = RecountJob(job, {cluster, kNow});
  EXPECT_EQ(got.status, (kinds::JobStatus{1, 1, 0}));
  EXPECT_EQ(got.least_succeeded, 1);
  EXPECT_EQ(got.uncounted.size(), 1);
}

TEST(RecountBudgetTest, SizesComeFromTheOwnersAndPercentagesRoundUp) {
  auto set = WorkloadNamed<kinds::ReplicaSet>("web", "web");
  set.replicas = 3;
  const model::Cluster cluster = ClusterOf(set, PodOf(set, "a"), PodOf(set, "b"));
  const struct {
    std::optional<kinds::IntOrPercent> least, most;
    kinds::BudgetStatus status;  // expected, desired, healthy, allowed
  } cases[] = {
      {{{1}}, {}, {2, 1, 2, 1}}, {{{50, true}}, {}, {3, 2, 2, 0}}, {{}, {{50, true}}, {3, 1, 2, 1}},
      {{}, {{9}}, {3, 0, 2, 2}}, {{}, {}, {0, 0, 2, 0}},
  };
  for (const auto& want : cases) {
    const kinds::PodDisruptionBudget budget{set.meta, set.selector, want.least, want.most};
    EXPECT_EQ(RecountBudget(budget, {cluster, kNow}).status, want.status);
  }
}

TEST(RecountBudgetTest, AGrantedEvictionCountsForTwoMinutes) {
  auto budget = WorkloadNamed<kinds::PodDisruptionBudget>("web", "web");
  budget.disrupted_pods = {{Symbol("a"), kNow - 119s}};
  const model::Cluster cluster = ClusterOf(ReadyPod("a", {{"app", "web"}}));
  EXPECT_EQ(RecountBudget(budget, {cluster, kNow}).status.current_healthy, 0);
  EXPECT_EQ(RecountBudget(budget, {cluster, kNow}).changes_at, kNow + 1s);
  EXPECT_EQ(RecountBudget(budget, {cluster, kNow + 1s}).status.current_healthy, 1);
}

}  // namespace
}  // namespace truestatus::kinds
