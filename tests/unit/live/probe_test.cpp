#include "live/probe.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/api_server.h"

namespace truestatus::live {
namespace {

using testing::ElementsAre;

class ProbeTest : public testing::Test {
 protected:
  ProbeTest() { plane_.Put(pod_); }

  // What became of each server's cache of pods.
  std::vector<std::string> Probe() {
    const kube::Client client = plane_.Client();
    std::vector<std::string> states;
    for (const CacheResult& result :
         ProbeCaches(client, *FindApiServers(client), std::array{kube::Resource{"v1", "pods"}})) {
      states.emplace_back(result.proof ? Name(result.proof->staleness) : Name(result.state));
      if (result.proof) proof_ = *result.proof;
    }
    return states;
  }

  ControlPlane plane_;
  const Json pod_ = PodManifest(WorkloadManifest("ReplicaSet", "web"));
  model::StaleCache proof_;
};

TEST_F(ProbeTest, DoesNotWaitForHealthyCaches) {
  EXPECT_THAT(Probe(), ElementsAre("not-observed", "not-observed"));
  EXPECT_EQ(plane_.clock.elapsed(), 0s);
}

TEST_F(ProbeTest, ProvesAFreezeAfterItsPatience) {
  const uint64_t held = plane_.revision();
  plane_.CacheOf(kServerB, "pods").frozen = true;
  plane_.Put(pod_);
  EXPECT_THAT(Probe(), ElementsAre("not-observed", "frozen"));
  EXPECT_EQ(proof_.witness, "shop/web-0");
  EXPECT_EQ(proof_.cached_version, std::to_string(held));
  EXPECT_EQ(proof_.true_version, std::to_string(held + 1));
  EXPECT_EQ(plane_.clock.elapsed(), 10s);
}

TEST_F(ProbeTest, ForgivesALagWithinItsPatience) {
  plane_.CacheOf(kServerB, "pods").lag = 9s;
  plane_.Put(pod_);
  EXPECT_THAT(Probe(), ElementsAre("not-observed", "not-observed"));
}

TEST_F(ProbeTest, ACacheThatMovesButStaysBehindLags) {
  plane_.CacheOf(kServerB, "pods").lag = 20s;
  plane_.Put(pod_);
  plane_.clock.Sleep(15s);
  plane_.Put(pod_);
  EXPECT_THAT(Probe(), ElementsAre("not-observed", "lagging"));
}

TEST_F(ProbeTest, ALostDeletionIsAHole) {
  plane_.CacheOf(kServerA, "pods").lossy = true;
  plane_.Delete(pod_);
  EXPECT_THAT(Probe(), ElementsAre("hole", "not-observed"));
  EXPECT_EQ(proof_.true_version, "");
}

TEST_F(ProbeTest, FindsAHoleInTheOnlyServerThatAnswers) {
  plane_.down = {kServerB};
  plane_.CacheOf(kServerA, "pods").lossy = true;
  plane_.Put(pod_);
  EXPECT_THAT(Probe(), ElementsAre("hole", "unreachable"));
}

TEST_F(ProbeTest, AfterARestoreTheCachesAreAhead) {
  plane_.Put(pod_);
  plane_.Restore(plane_.revision() - 1);
  EXPECT_THAT(Probe(), ElementsAre("ahead", "ahead"));
  EXPECT_EQ(proof_.true_version, std::to_string(plane_.revision()));
}

TEST_F(ProbeTest, WhatMayNotBeReadIsNotHealthy) {
  plane_.forbidden = {"list pods"};
  EXPECT_THAT(Probe(), ElementsAre("unreachable", "unreachable"));
}

}  // namespace
}  // namespace truestatus::live
