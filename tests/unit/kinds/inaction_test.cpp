#include <gmock/gmock.h>

#include "kinds/scene.h"

namespace truestatus::kinds {
namespace {

template <typename T>
T& Dated(T& workload) {
  workload.meta.spec_written = kLongAgo;
  return workload;
}

void AddRefusal(World& world, const model::Meta& owner, Time when) {
  model::Event event{MetaNamed("refused"), owner.uid, true, Symbol("FailedCreate")};
  event.meta.touched = when;
  world.more.emplace_back(event);
}

void AddEmptyNode(World& world) {
  world.more.emplace_back(ReadyNode("node-2"));
  Dated(world.daemon).status.desired = 2;
  world.daemon.status.unavailable = 1;
}

void EndDaemonPod(World& world, model::Phase phase, Time when) {
  End(world.daemon_pod, phase);
  world.daemon_pod.meta.touched = when;
  world.daemon.status = {.desired = 1, .current = 1, .unavailable = 1, .updated = 1};
}

void MakeMemberUnready(World& world) {
  SetReadiness(world.member, false);
  world.database.status.ready = 0;
  world.database.status.available = 0;
}

TEST(InactionTest, FindsAControllerThatDoesNothingAndHonoursWhatWaits) {
  constexpr const char* kShortSet = "wrong pods-not-created statefulset/db";
  const Case cases[] = {
      {"short", [](World& w) { Dated(w.legacy).replicas = 1; },
       "wrong pods-not-created replicationcontroller/old"},
      {"short, with no date", [](World& w) { w.legacy.replicas = 1; },
       "suspect pods-not-created replicationcontroller/old"},
      {"refused",
       [](World& w) {
         w.legacy.replicas = 1;
         w.legacy.conditions = {ConditionOf("ReplicaFailure", Truth::kTrue)};
       },
       ""},
      {"being deleted",
       [](World& w) {
         w.legacy.replicas = 1;
         w.legacy.meta.deleted = kLongAgo;
       },
       ""},
      {"in a namespace that is being deleted",
       [](World& w) {
         w.legacy.replicas = 1;
         w.more.push_back(
             Stored("ns", "shop", "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}"));
       },
       ""},
      {"the next ordinal", [](World& w) { Dated(w.database).replicas = 2; }, kShortSet},
      {"a pod was just made",
       [](World& w) {
         w.database.replicas = 2;
         w.member.meta.created = kNow - 29s;
       },
       ""},
      {"ordered start-up",
       [](World& w) {
         w.database.replicas = 2;
         MakeMemberUnready(w);
       },
       ""},
      {"parallel start-up",
       [](World& w) {
         Dated(w.database).replicas = 2;
         w.database.parallel = true;
         MakeMemberUnready(w);
       },
       kShortSet},
      {"a refusal that may be retried yet",
       [](World& w) {
         w.database.replicas = 2;
         AddRefusal(w, w.database.meta, kNow - 20min);
       },
       ""},
      {"an old refusal",
       [](World& w) {
         Dated(w.database).replicas = 2;
         AddRefusal(w, w.database.meta, kNow - 22min);
       },
       kShortSet},
      {"an Event may be held back",
       [](World& w) {
         Dated(w.database).replicas = 2;
         w.database.meta.touched = kNow - 10min;
       },
       "suspect pods-not-created statefulset/db"},
      {"too many", [](World& w) { Dated(w.database).replicas = 0; },
       "wrong pods-not-deleted statefulset/db"},
      {"an ended member",
       [](World& w) {
         MakeMemberUnready(w);
         End(w.member, model::Phase::kSucceeded);
       },
       "wrong ended-pod-not-replaced statefulset/db"},
      {"an empty node", AddEmptyNode, "wrong pods-not-created daemonset/agent"},
      {"a daemon that succeeded",
       [](World& w) { EndDaemonPod(w, model::Phase::kSucceeded, kLongAgo); },
       "wrong ended-pod-not-replaced daemonset/agent"},
      {"a daemon in back-off",
       [](World& w) { EndDaemonPod(w, model::Phase::kFailed, kNow - 14min); }, ""},
      {"a Job with work left", [](World& w) { Dated(w.job).parallelism = 2; },
       "wrong pods-not-created job/task"},
      {"a Job's last completion",
       [](World& w) {
         w.job.parallelism = 2;
         w.job.completions = 1;
       },
       ""},
      {"a work queue that is drained",
       [](World& w) {
         w.job.parallelism = 2;
         w.job.succeeded = 1;
       },
       ""},
      {"a Job in back-off",
       [](World& w) {
         w.job.parallelism = 2;
         w.job.failed = 6;
         w.job.meta.touched = kNow - 5min;
       },
       ""},
  };
  for (const Case& one : cases) {
    World world;
    one.change(world);
    EXPECT_EQ(Digest(world.Check()), one.findings) << one.name;
  }
}

TEST(InactionTest, WithoutEventsItIsNeverWrong) {
  World world;
  AddEmptyNode(world);
  model::Cluster cluster = world.Build();
  cluster.coverage.Failed(model::Event::kKind, "", "forbidden");
  EXPECT_EQ(Digest(CheckOf(cluster, "ds")), "suspect pods-not-created daemonset/agent");
  cluster.Put(Stored("quota", "team", "status: {hard: {pods: 5}, used: {pods: 5}}"));
  EXPECT_EQ(Digest(CheckOf(cluster, "ds")), "");
}

TEST(InactionTest, SaysWhichPodToDelete) {
  World world;
  EndDaemonPod(world, model::Phase::kSucceeded, kLongAgo);
  EXPECT_THAT(world.Check().findings.at(0).advice,
              testing::EndsWith("kubectl delete pod -n shop agent-a"));
}

}  // namespace
}  // namespace truestatus::kinds
