#include <gtest/gtest.h>

#include "kinds/autoscaler.h"
#include "kinds/deployment/deployment.h"
#include "kinds/replica_set.h"
#include "verify/world.h"

namespace truestatus::verify {
namespace {

using model::Extent;
using model::Kind;

Finding OnlyFinding(const Report& report) {
  EXPECT_EQ(report.findings.size(), 1) << Digest(report);
  return report.findings.empty() ? Finding{} : report.findings.front();
}

// The World as `kubectl get` would dump it, without these kinds.
model::Cluster DumpWithout(const World& world, std::initializer_list<Kind> kinds) {
  model::Cluster cluster = world.Build();
  cluster.coverage = {};
  for (const model::Kind kind : model::AllKinds()) {
    if (std::ranges::count(kinds, kind) == 0) {
      cluster.coverage.Listed(kind, "", Extent::kAssumed);
      continue;
    }
    for (const model::ObjectKey& key : Picked(cluster, {.targets = {{kind}}})) cluster.Erase(key);
  }
  return cluster;
}

TEST(DatingTest, TheGraceEndsOnItsBoundary) {
  World world;
  world.set.status.ready = 1;
  SetReadiness(world.second, true, kNow - 29s);
  EXPECT_EQ(OnlyFinding(world.Check()).verdict, Verdict::kSettling);
  const model::Cluster cluster = world.Build();
  EXPECT_EQ(Judge(cluster, world.options)(model::KeyOf(world.set)).changes_at, kNow + 1s);
  world.options.now += 1s;
  EXPECT_EQ(OnlyFinding(world.Check()).verdict, Verdict::kWrong);
}

TEST(DatingTest, AFreshPodDoesNotHideAnOldMiscount) {
  World world;
  world.set.status.ready = 0;
  SetReadiness(world.first, true, kNow - 10min);
  SetReadiness(world.second, true, kNow - 1s);
  const Finding finding = OnlyFinding(world.Check());
  EXPECT_EQ(finding.verdict, Verdict::kWrong);
  EXPECT_EQ(finding.since, kNow - 10min);
}

TEST(DatingTest, AStatusNumberedAfterAFreshWriteIsFresh) {
  World world;
  world.set.status.ready = 1;
  world.set.meta.resource_version = 100;
  world.first.meta.resource_version = 50;
  world.AddLease("kube-node-lease", "node-1", kNow - 2s);
  MetaOf(world.more.back()).resource_version = 101;
  EXPECT_EQ(OnlyFinding(world.Check()).verdict, Verdict::kWrong);
  MetaOf(world.more.back()).resource_version = 99;
  EXPECT_EQ(OnlyFinding(world.Check()).verdict, Verdict::kSettling);
  // It is below a pod's old write, so the Leases have an etcd of their own.
  MetaOf(world.more.back()).resource_version = 9;
  EXPECT_EQ(OnlyFinding(world.Check()).verdict, Verdict::kWrong);
}

TEST(DatingTest, ANewControllerManagerGetsTheGrace) {
  World world;
  world.set.status.ready = 1;
  world.AddLease("kube-system", "kube-controller-manager", kNow, kNow - 3s);
  EXPECT_EQ(OnlyFinding(world.Check()).verdict, Verdict::kSettling);
}

// For how long a disagreement of that kind is settling, with a look each second and a new
// controller manager at each of `takeovers`. No alarm may be withdrawn.
Seconds TimeToAlarm(Kind kind, bool watched, const std::vector<Seconds>& takeovers) {
  World world;
  world.options.watched = watched;
  if (kind == kinds::Deployment::kKind) {
    world.deployment.meta.generation = 2;
  } else {
    world.autoscaler.current_replicas = 5;
  }
  Sightings sightings;
  Time acquired = kLongAgo;
  Seconds settling{0};
  for (Seconds later{0}; later < 130s; ++later) {
    world.options.now = kNow + later;
    if (std::ranges::count(takeovers, later) > 0) acquired = world.options.now;
    world.AddLease("kube-system", "kube-controller-manager", world.options.now, acquired);
    const Report report = JudgeAll(world.Build(), {.targets = {{kind}}}, world.options, &sightings);
    if (OnlyFinding(report).verdict == Verdict::kWrong) continue;
    EXPECT_EQ(settling.count(), later.count());
    ++settling;
  }
  return settling;
}

TEST(DatingTest, ATakeoverBeforeTheAlarmStartsTheWaitAgain) {
  constexpr Kind kAutoscaler = kinds::HorizontalPodAutoscaler::kKind;
  for (const bool watched : {false, true}) {
    EXPECT_EQ(TimeToAlarm(kinds::Deployment::kKind, watched, {17s}), 47s);
    EXPECT_EQ(TimeToAlarm(kAutoscaler, watched, {}), 60s);
    EXPECT_EQ(TimeToAlarm(kAutoscaler, watched, {20s, 46s}), 106s);
  }
}

TEST(DatingTest, LaterTakeoversNeitherHastenNorHideTheAlarm) {
  for (const bool watched : {false, true}) {
    EXPECT_EQ(TimeToAlarm(kinds::Deployment::kKind, watched, {30s}), 30s);
    EXPECT_EQ(TimeToAlarm(kinds::Deployment::kKind, watched, {25s, 45s, 65s, 85s}), 55s);
  }
}

TEST(DatingTest, WhereTheAnswerTurnsOnNowItAsksForIt) {
  World world;
  world.options.now_source = NowSource::kNewestEvent;
  world.daemon.min_ready = 60s;
  SetReadiness(world.daemon_pod, true, kNow);
  EXPECT_EQ(Digest(world.Check()), "");
  world.daemon.status.available = 0;
  world.daemon.status.unavailable = 1;
  const Finding finding = OnlyFinding(world.Check());
  EXPECT_EQ(finding.verdict, Verdict::kSuspect);
  EXPECT_NE(finding.advice.find("--now"), std::string::npos);
}

TEST(DatingTest, ASecondLookDatesWhatADumpCannot) {
  World world;
  world.deployment.meta.generation = 2;
  Sightings sightings;
  const auto look = [&](Seconds later) {
    world.options.now = kNow + later;
    return Digest(JudgeAll(world.Build(), {}, world.options, &sightings));
  };
  EXPECT_EQ(look(0s), "settling spec-not-observed deployment/web");
  EXPECT_EQ(look(30s), "wrong spec-not-observed deployment/web");
  world.deployment.observed_generation = 2;
  EXPECT_EQ(look(31s), "");
  EXPECT_TRUE(sightings.by_unit().empty());
  world.deployment.meta.generation = 3;
  EXPECT_EQ(look(32s), "settling spec-not-observed deployment/web");
}

TEST(DatingTest, AControllerThatKeepsMovingIsNotStuck) {
  World world;
  world.options.watched = true;
  Sightings sightings;
  for (const int ready : {0, 1, 0, 1}) {
    world.set.status.ready = ready;
    world.options.now += 20s;
    EXPECT_EQ(OnlyFinding(JudgeAll(world.Build(), {}, world.options, &sightings)).verdict,
              Verdict::kSettling);
  }
}

TEST(MissingTest, NoPodsAtAllIsUnknownAndFewerIsSuspect) {
  World world;
  const Scope set_only{.targets = {{kinds::ReplicaSet::kKind}}};
  const Report none = JudgeAll(DumpWithout(world, {model::Pod::kKind}), set_only, world.options);
  EXPECT_EQ(Digest(none), "");
  EXPECT_EQ(none.count(Verdict::kUnknown), 1);
  EXPECT_EQ(none.gaps, (std::vector<model::Gap>{{"Pod", "shop", "not-listed"}}));

  world.left_out = {model::KeyOf(world.second)};
  EXPECT_EQ(OnlyFinding(JudgeAll(DumpWithout(world, {}), set_only, world.options)).verdict,
            Verdict::kSuspect);
}

TEST(MissingTest, WithoutReplicaSetsADeploymentIsHeldAgainstItsPods) {
  World world;
  world.deployment.status.ready = 1;
  EXPECT_EQ(Digest(JudgeAll(DumpWithout(world, {kinds::ReplicaSet::kKind}), {}, world.options)),
            "wrong deployment-status-wrong deployment/web");
}

TEST(MissingTest, WithoutNodesWhatNeedsNoneIsStillJudged) {
  World world;
  world.daemon.status.ready = 0;
  world.second.ready.status = Truth::kFalse;
  world.CountSecondUnready();
  const Report report = JudgeAll(DumpWithout(world, {model::Node::kKind}), {}, world.options);
  EXPECT_EQ(
      Digest(report),
      "wrong daemonset-status-wrong daemonset/agent; suspect pod-stuck-not-ready pod/web-1-b");
}

}  // namespace
}  // namespace truestatus::verify
