#include "status/pod.h"

#include <gtest/gtest.h>

#include "support/objects.h"

namespace truestatus::status {
namespace {

using model::ContainerRole;
using model::ContainerStatus;
using model::Phase;
using model::RestartPolicy;

model::PodSpec SpecWith(ContainerRole first, RestartPolicy policy = RestartPolicy::kAlways) {
  return {{{Symbol("first"), first}, {Symbol("main")}}, {}, policy};
}

TEST(DerivePhaseTest, FollowsTheKubelet) {
  using enum ContainerRole;
  using enum RestartPolicy;
  const ContainerStatus waiting{Symbol("main")};
  const ContainerStatus crash_loop{.name = Symbol("main"), .exit_code = 1};
  model::PodSpec with_rule = SpecWith(kInit, kNever);
  with_rule.containers[1].restart_policy = kNever;
  with_rule.containers[1].restart_rules = {{true, {42}}};
  const struct {
    const char* name;
    model::PodSpec spec;
    std::vector<ContainerStatus> containers;
    Phase phase;
  } cases[] = {
      {"nothing reported", SpecWith(kRegular), {}, Phase::kPending},
      {"init runs", SpecWith(kInit), {Running("first"), waiting}, Phase::kPending},
      {"init failed for good",
       SpecWith(kInit, kNever),
       {Exited("first", 1), waiting},
       Phase::kFailed},
      {"init failed and retries", SpecWith(kInit), {Exited("first", 1), waiting}, Phase::kPending},
      {"joined by name", SpecWith(kInit), {Running("main"), Exited("first", 0)}, Phase::kRunning},
      {"one still waits", SpecWith(kRegular), {Running("first"), waiting}, Phase::kPending},
      {"a crash loop runs", SpecWith(kInit), {Exited("first", 0), crash_loop}, Phase::kRunning},
      {"a sidecar keeps it running",
       SpecWith(kSidecar, kNever),
       {Running("first"), Exited("main", 0)},
       Phase::kRunning},
      {"a sidecar's exit is ignored",
       SpecWith(kSidecar, kNever),
       {Exited("first", 137), Exited("main", 0)},
       Phase::kSucceeded},
      {"OnFailure retries",
       SpecWith(kRegular, kOnFailure),
       {Exited("first", 0), Exited("main", 1)},
       Phase::kRunning},
      {"Never gives up",
       SpecWith(kRegular, kNever),
       {Exited("first", 0), Exited("main", 1)},
       Phase::kFailed},
      {"a restart rule matches",
       with_rule,
       {Exited("first", 0), Exited("main", 42)},
       Phase::kRunning},
      {"a restart rule does not",
       with_rule,
       {Exited("first", 0), Exited("main", 1)},
       Phase::kFailed},
  };
  for (const auto& want : cases) {
    EXPECT_EQ(DerivePhase(want.spec, want.containers), want.phase) << want.name;
  }
  const std::vector ended{Exited("first", 0), Exited("main", 0)};
  EXPECT_EQ(DerivePhase(SpecWith(kRegular), ended), Phase::kRunning);
  EXPECT_EQ(DerivePhase(SpecWith(kRegular), ended, /*stopped=*/true), Phase::kSucceeded);
}

TEST(DeriveConditionsTest, ASidecarCountsAndAnInitContainerDoesNot) {
  model::Pod pod = ReadyPod("web");
  pod.spec = std::make_shared<model::PodSpec>(SpecWith(ContainerRole::kInit));
  pod.containers.push_back(Exited("first", 0));
  EXPECT_TRUE(DeriveConditions(pod).ready.holds);

  pod.spec = std::make_shared<model::PodSpec>(SpecWith(ContainerRole::kSidecar));
  pod.containers.back() = Running("first", /*ready=*/false);
  const PodConditions conditions = DeriveConditions(pod);
  EXPECT_TRUE(conditions.initialized.holds);
  EXPECT_EQ(conditions.ready.reason, "ContainersNotReady");
  EXPECT_EQ(conditions.ready.culprits, std::vector{Symbol("first")});
}

TEST(DeriveConditionsTest, AGateIsClosedUntilItIsTrue) {
  model::Pod pod = ReadyPod("web");
  pod.spec = std::make_shared<model::PodSpec>(model::PodSpec{pod.spec->containers, {Symbol("lb")}});
  EXPECT_TRUE(DeriveConditions(pod).containers_ready.holds);
  EXPECT_EQ(DeriveConditions(pod).ready.reason, "ReadinessGatesNotReady");
  pod.other_conditions = {ConditionOf("lb", Truth::kTrue)};
  EXPECT_TRUE(DeriveConditions(pod).ready.holds);
}

TEST(ReadinessTest, OnlyALiveKubeletVouchesForAMarkedPod) {
  model::Pod pod = ReadyPod("web");
  pod.ready.status = Truth::kFalse;
  const auto corrected = [&](const model::Cluster& cluster) {
    return ReadinessOf(
               pod,
               {.cluster = cluster, .now = kNow, .view = View::kCorrected, .leases_read = kNow})
        .ready;
  };
  model::Node lost = ReadyNode("node-1");
  lost.ready.status = Truth::kUnknown;
  model::Lease old{.meta = MetaNamed("node-1"), .renewed = kLongAgo};
  old.meta.ns = Symbol(model::kNodeLeaseNamespace);
  EXPECT_TRUE(corrected(ClusterOf(ReadyNode("node-1"))));
  EXPECT_FALSE(corrected(ClusterOf(lost)));
  EXPECT_FALSE(corrected(ClusterOf(ReadyNode("node-1"), old)));
  EXPECT_FALSE(corrected(ClusterOf()));
}

}  // namespace
}  // namespace truestatus::status
