#include "verify/report.h"

#include <gtest/gtest.h>

#include "kinds/deployment/deployment.h"
#include "kinds/job/job.h"
#include "kinds/replica_set.h"
#include "verify/world.h"

namespace truestatus::verify {
namespace {

using model::Kind;
using model::Staleness;

TEST(ReportTest, AFindingNamesWhatItAffects) {
  World world;
  world.second.ready.status = Truth::kFalse;
  world.CountSecondUnready();
  const Finding finding = world.Check().findings.at(0);
  std::vector<std::string> affects;
  for (const Affected& one : finding.affects)
    affects.push_back(one.object.key.str() + " " + one.effect);
  EXPECT_EQ(Join(affects, "; "),
            "deployment/web shows 1/2; replicaset/web-1 shows 1/2; poddisruptionbudget/guard does "
            "not count it as healthy; service/front sends it no traffic");
  EXPECT_EQ(finding.blame, (Blame{"kubelet", "node-1"}));
  EXPECT_EQ(finding.fields,
            (std::vector<Field>{{"status.conditions[Ready].status", "False", "True"}}));
}

TEST(ReportTest, AStoppedControllerManagerIsOneIncident) {
  World world;
  world.options.now_source = NowSource::kServer;
  world.AddLease("kube-system", "kube-controller-manager", kNow - 2min);
  const Report quiet = world.Check();
  EXPECT_EQ(Digest(quiet), "");
  EXPECT_EQ(quiet.incidents.at(0).cause, "controller-manager-stopped");
  EXPECT_TRUE(quiet.failed());

  world.set.status.ready = world.database.status.ready = 0;
  const Report report = world.Check();
  ASSERT_EQ(report.incidents.size(), 1);
  EXPECT_EQ(report.incidents[0].blame, (Blame{"kube-controller-manager", "master-1"}));
  EXPECT_EQ(report.incidents[0].findings.size(), 2);
}

TEST(ReportTest, ALeaseLeftByAControllerManagerThatNoLongerElectsIsNoOutage) {
  World world;
  world.options.now_source = NowSource::kServer;
  world.AddLease("kube-system", "kube-controller-manager", kNow - 48h);
  EXPECT_FALSE(world.Check().failed());
}

TEST(ReportTest, ARestoreTakesTheBlameForEverything) {
  World world;
  world.database.status.ready = 0;
  world.second.ready.status = Truth::kFalse;
  world.CountSecondUnready();
  model::Cluster cluster = world.Build();
  cluster.stale_caches = {
      {.server = "192.0.2.7:6443", .staleness = Staleness::kHole, .kind = model::Pod::kKind},
      {.server = "192.0.2.8:6443", .staleness = Staleness::kAhead}};
  const Report report = JudgeAll(cluster, {}, world.options);
  ASSERT_EQ(report.incidents.size(), 1);
  EXPECT_EQ(report.incidents[0].cause, "etcd-restored");
  EXPECT_EQ(report.incidents[0].findings.size(), 2);
}

TEST(ReportTest, ThePodsOfADeadNodeAreOneIncident) {
  World world;
  world.node.ready = ConditionOf("Ready", Truth::kUnknown);
  const Report report = world.Check();
  ASSERT_EQ(report.incidents.size(), 1);
  EXPECT_EQ(report.incidents[0].cause, "dead-node");
  EXPECT_EQ(report.incidents[0].findings.size(), 5);
}

TEST(ReportTest, WhatHasNoRuleIsCountedByKindWithinTheScope) {
  World world;
  model::Cluster cluster = world.Build();
  const auto add = [&](const char* kind, const char* version, model::Meta meta) {
    const model::KindSighting names{
        .name = kind, .api_version = version, .namespaced = !meta.ns.empty()};
    cluster.Put(model::CustomResource{std::move(meta), model::AddCustomKind(names).value(), true});
  };
  add("Backup", "velero.io/v1", MetaNamed("a", {{"app", "web"}}));
  add("Backup", "velero.io/v1", MetaNamed("b"));
  add("ClusterIssuer", "v1", {.name = Symbol("c")});
  const auto unjudged = [&](const Scope& scope) {
    const Report report = JudgeAll(cluster, scope, world.options);
    std::string text = std::to_string(report.count(Verdict::kUnknown)) + ":";
    for (const model::Gap& gap : report.gaps) {
      if (gap.reason == "not-judged") text += " " + std::to_string(gap.count) + " " + gap.kind;
    }
    return text;
  };
  EXPECT_EQ(unjudged({}), "3: 2 Backup.velero.io 1 ClusterIssuer");
  EXPECT_EQ(unjudged({.ns = "shop"}), "2: 2 Backup.velero.io");
  EXPECT_EQ(unjudged({.selector = world.set.selector}), "1: 1 Backup.velero.io");
  EXPECT_EQ(unjudged({.targets = {{kinds::Deployment::kKind, "web"}}}), "0:");
  EXPECT_EQ(unjudged({.targets = {{kinds::Deployment::kKind, "web"}},
                      .unjudged = {{"Ingress", "", "d"}}}),
            "1: 1 Ingress");
}

TEST(ReportTest, AWebhooksOwnWordsStayOutOfACause) {
  World world;
  world.version = "v1.23.5";
  world.database.replicas = 2;
  world.database.status.ready = 0;
  model::Event event{MetaNamed("db.1"), world.database.meta.uid, true, Symbol("FailedCreate"),
                     Symbol(R"(create Pod db-1 in StatefulSet db failed error: admission webhook )"
                            R"("guard.example.com" denied the request: KEY=hunter2 is weak)")};
  event.meta.touched = kNow - 1min;
  world.more.emplace_back(event);
  EXPECT_EQ(world.Check().incidents.at(0).summary,
            R"(its next pod is refused: admission webhook "guard.example.com" denied the request)");
  world.options.now += 1h;
  EXPECT_TRUE(world.Check().incidents.empty());
}

TEST(ReportTest, AStaleCacheTakesTheBlameOnlyForWhatItFeeds) {
  World world;
  world.set.status.ready = 1;
  const struct {
    Kind kind;
    Staleness staleness;
    model::ObjectKey differing;
    std::string_view cause;
  } cases[] = {
      {model::Pod::kKind, Staleness::kFrozen, model::KeyOf(world.worker), "stale-cache"},
      {kinds::Job::kKind, Staleness::kFrozen, model::KeyOf(world.job), ""},
      {model::Pod::kKind, Staleness::kHole, model::KeyOf(world.first), "stale-cache"},
      {model::Pod::kKind, Staleness::kHole, model::KeyOf(world.worker), ""},
      {kinds::ReplicaSet::kKind, Staleness::kHole, model::KeyOf(world.set), "lost-event"},
  };
  for (const auto& want : cases) {
    model::Cluster cluster = world.Build();
    cluster.stale_caches = {{.server = "192.0.2.7:6443",
                             .staleness = want.staleness,
                             .kind = want.kind,
                             .differing = {want.differing}}};
    const Finding finding = JudgeAll(cluster, {}, world.options).findings.at(0);
    EXPECT_EQ(finding.cause ? Name(finding.cause->kind) : "", want.cause) << want.differing.str();
    EXPECT_EQ(finding.blame.instance, want.cause.empty() ? "" : "192.0.2.7:6443");
  }
}

TEST(ReportTest, AQuotaBlocksOnlyAControllerThatGivesUp) {
  World world;
  world.database.replicas = 2;
  world.database.status.ready = 0;
  world.more.emplace_back(
      model::ResourceQuota{MetaNamed("small"), {{"pods", kWhole}}, {{"pods", kWhole}}});
  model::Cluster cluster = world.Build();
  EXPECT_TRUE(JudgeAll(cluster, {}, world.options).incidents.empty());
  cluster.server_version = "v1.23.5";
  EXPECT_EQ(JudgeAll(cluster, {}, world.options).incidents.at(0).cause, "quota");
}

TEST(ReportTest, AFailedMemberThatLingersBlocksAnOldStatefulSetController) {
  World world;
  End(world.member, model::Phase::kFailed);
  world.member.meta.deleted = kLongAgo;
  EXPECT_TRUE(world.Check().incidents.empty());
  world.version = "v1.29.4";
  EXPECT_EQ(world.Check().incidents.at(0).cause, "create-refused");
}

TEST(ReportTest, AnIgnoredObjectIsNeitherWrongNorOk) {
  World world;
  const size_t all = world.Check().count(Verdict::kOk);
  world.set.status.ready = world.database.status.ready = world.daemon.status.ready = 0;
  world.options.ignores = {{"*", "replicaset", "shop", "web-*"}, {"daemonset-*", "*", "other"}};
  world.database.meta.annotations = {
      {model::annotation::kIgnore, "pdb-*, statefulset-status-wrong"}};
  const Report report = world.Check();
  EXPECT_EQ(Digest(report), "wrong daemonset-status-wrong daemonset/agent");
  EXPECT_EQ(report.ignored, 2);
  EXPECT_EQ(report.count(Verdict::kOk), all - 3);
}

TEST(ReportTest, ATargetBringsTheChainBelowItAndNothingElse) {
  World world;
  world.second.ready.status = Truth::kFalse;
  world.database.status.ready = 0;
  const model::Cluster cluster = world.Build();
  const Report report =
      JudgeAll(cluster, {.targets = {{kinds::Deployment::kKind, "web"}}}, world.options);
  EXPECT_EQ(Digest(report), "wrong pod-stuck-not-ready pod/web-1-b");
  EXPECT_EQ(report.count(Verdict::kOk), 3);
  EXPECT_EQ(Digest(JudgeAll(cluster, {.selector = world.database.selector}, world.options)),
            "wrong statefulset-status-wrong statefulset/db");
  EXPECT_EQ(Digest(JudgeAll(cluster, {.ns = "other"}, world.options)), "");
}

}  // namespace
}  // namespace truestatus::verify
