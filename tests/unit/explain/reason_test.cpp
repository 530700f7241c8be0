#include "explain/reason.h"

#include <gtest/gtest.h>

#include <functional>

#include "explain/world.h"
#include "kinds/replica_set.h"

namespace truestatus::explain {
namespace {

using model::Pod;
using model::Symbol;
using model::Truth;

Pod WithSpec(Pod pod, const std::function<void(model::PodSpec&)>& change) {
  model::PodSpec spec = *pod.spec;
  change(spec);
  pod.spec = std::make_shared<model::PodSpec>(std::move(spec));
  return pod;
}

Pod UnscheduledPod(std::string_view reason, std::string_view message) {
  Pod pod = WaitingPod("p", "");
  pod.node = {};
  pod.containers.clear();
  pod.other_conditions = {{Symbol("PodScheduled"), Truth::kFalse, Symbol(reason), Symbol(message)}};
  return pod;
}

std::optional<Reason> ReasonIn(const World& world) {
  const status::Facts facts{world.cluster, kNow, status::View::kCorrected};
  return WhyNotCounted(kinds::RecountReplicaSet(world.set, facts).pods.at(0), facts);
}

TEST(WhyNotCountedTest, GivesNoReasonForAHealthyPod) {
  World world(1, 1);
  world.cluster.Put(ReadyPod("p"));
  EXPECT_FALSE(ReasonIn(world));
}

TEST(WhyNotCountedTest, NamesTheReason) {
  const struct {
    std::string_view code;
    std::function<Pod(World&)> make;
    std::string_view text;
    bool hopeless = false;
  } cases[] = {
      {"unschedulable",
       [](World&) {
         return UnscheduledPod("Unschedulable",
                               "0/3 nodes are available: 3 Insufficient cpu. preemption: 0/3 …");
       },
       "unschedulable: 0/3 nodes are available: 3 Insufficient cpu"},
      {"scheduling-gate", [](World&) { return UnscheduledPod("SchedulingGated", ""); },
       "a scheduling gate holds it back"},
      {"image-pull",
       [](World&) {
         Pod pod = WaitingPod("p", "ErrImagePull", R"(failed to pull "a:1": Head "x": timeout)");
         pod.containers_ready.since = kNow;
         return pod;
       },
       "container main cannot pull image a:1: timeout"},
      {"image-pull",
       [](World& world) {
         world.Warn("p", "Failed", R"(Failed to pull image "a:1": a:1: not found)");
         return WaitingPod("p", "ImagePullBackOff", R"(Back-off pulling image "a:1")");
       },
       "container main cannot pull image a:1: a:1: not found", true},
      {"crash-loop", [](World&) { return CrashingPod("p", 2); },
       "container main is in a crash loop, and exits with code 137 (OOMKilled): 2 restarts"},
      {"crash-loop", [](World&) { return CrashingPod("p", 3); },
       "container main is in a crash loop, and exits with code 137 (OOMKilled): 3 restarts", true},
      {"crash-loop",
       [](World&) {
         Pod pod = CrashingPod("p");
         pod.containers[0].state = model::ContainerState::kTerminated;
         pod.containers[0].reason = Symbol("OOMKilled");
         return pod;
       },
       "container main is in a crash loop, and exits with code 137 (OOMKilled): 5 restarts"},
      {"cannot-start",
       [](World&) { return WaitingPod("p", "CreateContainerConfigError", "no secret"); },
       "container main cannot start (CreateContainerConfigError): no secret", true},
      {"cannot-start",
       [](World& world) {
         world.Warn("p", "FailedMount", "no volume");
         return WaitingPod("p", "ContainerCreating");
       },
       "container main cannot start: no volume"},
      {"failing-probe",
       [](World& world) {
         world.Warn("p", "Unhealthy", "Readiness probe failed: status 503");
         return UnreadyPod("p");
       },
       "container main fails its readiness probe: status 503"},
      {"failing-probe",
       [](World& world) {
         world.Warn("p", "Unhealthy", "Readiness probe failed: before the restart");
         Pod pod = UnreadyPod("p");
         pod.containers[0].since = kNow - Seconds{4};
         return pod;
       },
       "container main does not pass its readiness probe: for 4s now"},
      {"closed-gate",
       [](World&) {
         return WithSpec(StuckPod("p"), [](auto& spec) { spec.readiness_gates = {Symbol("lb")}; });
       },
       "readiness gate lb is not set"},
      {"not-yet-available",
       [](World& world) {
         world.set.min_ready = Seconds{3612};
         return ReadyPod("p");
       },
       "it is ready, and waits out minReadySeconds: available in 12s"},
      {"terminating",
       [](World&) {
         Pod pod = ReadyPod("p");
         pod.meta.deleted = kNow - Seconds{7};
         return pod;
       },
       "it is terminating: deleted 7s ago"},
      {"failed",
       [](World&) {
         Pod pod = ReadyPod("p");
         pod.phase = model::Phase::kFailed;
         pod.reason = Symbol("Evicted");
         pod.message = Symbol("low on memory ");
         return pod;
       },
       "it has failed (Evicted): low on memory"},
      {"node-not-ready",
       [](World& world) {
         world.SetNode(Truth::kUnknown);
         return StuckPod("p");
       },
       "its node is not ready: node-1 is Ready=Unknown for 1h"},
      {"stuck-not-ready", [](World&) { return StuckPod("p"); },
       "its containers are ready, but it says Ready=False, so it gets no traffic: the kubelet on "
       "node-1 has not put that right"},
  };
  for (const auto& want : cases) {
    SCOPED_TRACE(want.text);
    World world(1, 0);
    world.cluster.Put(want.make(world));
    const std::optional<Reason> got = ReasonIn(world);
    ASSERT_TRUE(got);
    EXPECT_EQ(Name(got->why), want.code);
    EXPECT_EQ(got->str(), want.text);
    EXPECT_EQ(got->hopeless, want.hopeless);
  }
}

std::string WhyMissing(const World& world) {
  return WhyNotCreated(world.set.meta, world.set.conditions, {world.cluster, kNow}).str();
}

void SetQuota(World& world, std::string_view resource, double hard, double used) {
  world.cluster.Put(
      model::ResourceQuota{MetaFor("limit"),
                           {{std::string(resource), static_cast<Quantity>(hard * 1e9)}},
                           {{std::string(resource), static_cast<Quantity>(used * 1e9)}}});
}

TEST(WhyNotCreatedTest, GuessesAtAQuotaThatPodsHaveSpent) {
  World world(1, 0);
  SetQuota(world, "secrets", 1, 1);
  EXPECT_EQ(WhyMissing(world), "not created yet");
  SetQuota(world, "pods", 1, 1);
  EXPECT_EQ(WhyMissing(world), "probably refused by quota: limit has no pods left");
}

TEST(WhyNotCreatedTest, AQuotaIsTheCauseOnlyWhileThePodWouldExceedIt) {
  World world(1, 0);
  world.Warn("web-1", "FailedCreate", "exceeded quota: limit, requested: cpu=2");
  EXPECT_EQ(WhyMissing(world),
            "not created yet: a pod was turned away 1h ago, but resourcequota/limit is gone");
  SetQuota(world, "cpu", 4, 3);
  EXPECT_EQ(WhyMissing(world), "refused by quota: exceeded quota: limit, requested: cpu=2");
  SetQuota(world, "cpu", 4, 2);
  EXPECT_EQ(WhyMissing(world),
            "not created yet: a pod was turned away 1h ago, but resourcequota/limit has room now");
}

TEST(WhyNotCreatedTest, TheNewestWordCountsWhileTheControllerStillFails) {
  World world(1, 0);
  world.Warn("web-1", "FailedCreate",
             R"(pods "web-1-a" is forbidden: violates PodSecurity "baseline")");
  EXPECT_EQ(WhyMissing(world),
            R"(not created yet: a pod was turned away 1h ago (violates PodSecurity "baseline"), )"
            "but no refusal has been reported since");
  world.set.conditions = {{Symbol("ReplicaFailure"), Truth::kTrue, Symbol("FailedCreate"),
                           Symbol("exceeded quota: limit"), kLongAgo - Seconds(1)}};
  EXPECT_EQ(WhyMissing(world), R"(refused by the API server: violates PodSecurity "baseline")");
}

}  // namespace
}  // namespace truestatus::explain
