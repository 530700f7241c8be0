#include "rollout/decide.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "explain/world.h"
#include "kinds/replica_set.h"

namespace truestatus::rollout {
namespace {

using explain::kNow;
using explain::World;

Assessment AssessmentOf(const World& world) { return *Assess(world.cluster, world.key(), kNow, 0); }

TEST(AssessTest, ReadsThePodsApartFromTheCounts) {
  const struct {
    std::string_view name;
    int32_t counted;
    model::Pod pod;
    model::Truth node;
    bool pods_done;
    bool split;
  } cases[] = {
      {"healthy", 1, explain::ReadyPod("p"), model::Truth::kTrue, true, false},
      {"an uncounted pod", 0, explain::ReadyPod("p"), model::Truth::kTrue, true, true},
      {"a failing pod that is counted", 1, explain::UnreadyPod("p"), model::Truth::kTrue, false,
       true},
      {"a pod stuck at Ready=False", 0, explain::StuckPod("p"), model::Truth::kTrue, false, false},
      {"Ready on a lost node", 1, explain::ReadyPod("p"), model::Truth::kUnknown, false, true},
  };
  for (const auto& want : cases) {
    SCOPED_TRACE(want.name);
    World world(1, want.counted);
    world.SetNode(want.node);
    world.cluster.Put(want.pod);
    EXPECT_EQ(AssessmentOf(world).pods_done(), want.pods_done);
    EXPECT_EQ(AssessmentOf(world).split(), want.split);
  }
}

TEST(AssessTest, AllowsForTheControllersClockOnlyInItsFavour) {
  for (const int32_t counted : {0, 1}) {
    World world(1, counted);
    world.set.min_ready = kNow - explain::kLongAgo + Seconds{1};
    world.Save();
    world.cluster.Put(explain::ReadyPod("p"));
    EXPECT_EQ(AssessmentOf(world).pods_done(), counted == 1);
  }
}

TEST(AssessTest, TakesNoMissingListForAnEmptyOne) {
  World world(1, 1);
  world.cluster.coverage.Failed(model::Pod::kKind, "", "forbidden");
  EXPECT_FALSE(AssessmentOf(world).pods);
  EXPECT_FALSE(AssessmentOf(world).split());
}

TEST(AssessTest, APauseHoldsARolloutButNotAScaleUp) {
  World world(3, 1);
  world.deployment.paused = true;
  world.Save();
  EXPECT_FALSE(AssessmentOf(world).held_by_pause);
  world.deployment.status.updated = 0;
  world.Save();
  EXPECT_TRUE(AssessmentOf(world).held_by_pause);
}

TEST(FindHoldsTest, LeavesOutPodsThatADeploymentDoesNotWaitFor) {
  World world(2, 0);
  kinds::ReplicaSet old = world.set;
  old.meta = explain::MetaFor("web-0", world.set.meta.owner);
  old.pod_template.digest = 0;
  world.cluster.Put(old);
  model::Pod replaced = explain::CrashingPod("replaced");
  replaced.meta.owner = explain::OwnedBy("ReplicaSet", "web-0");
  model::Pod leaving = explain::ReadyPod("leaving");
  leaving.meta.deleted = kNow;
  for (const model::Pod& pod : {replaced, leaving, explain::UnreadyPod("new")}) {
    world.cluster.Put(pod);
  }
  EXPECT_THAT(FindHolds(world.Explained(), world.cluster),
              testing::ElementsAre(testing::Field(&Hold::who, "1 missing pod"),
                                   testing::Field(&Hold::who, "pod/new")));
}

}  // namespace
}  // namespace truestatus::rollout
