#include "rollout/follow.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>

#include "kinds/stateful_set/stateful_set.h"
#include "kube/read.h"
#include "support/api_server.h"

namespace truestatus::rollout {
namespace {

using testing::HasSubstr;

constexpr const char* kTimedOut = "timed out waiting for the condition";

class FollowTest : public testing::Test {
 protected:
  FollowTest() {
    plane_.Renew(ControllerManagerLeaseManifest(), 2s);
    plane_.Renew(NodeLeaseManifest(), 10s);
  }

  static Json Set(const std::string& name, int ready = 1) {
    return WorkloadManifest("StatefulSet", name, ready);
  }

  void Put(const std::string& name, bool says_ready, bool is_ready) {
    plane_.Put(PodManifest(Set(name), is_ready, plane_.Now()));
    plane_.Put(Set(name, says_ready ? 1 : 0));
  }

  // "done", or the error.
  std::string Ends(const Policy& policy) {
    const kube::Client client = plane_.Client();
    const auto workload = kube::Get(client, {kinds::StatefulSet::kKind, Shop(), Symbol("db")});
    const Result<> end = Follow(client, workload.value().value(), policy, {out_, err_});
    return end ? "done" : end.error().what;
  }

  ControlPlane plane_;
  std::ostringstream out_;
  std::ostringstream err_;
};

TEST_F(FollowTest, EndsWithAHealthyRolloutAndWatchesNoLease) {
  Put("db", false, false);
  plane_.After(5s, [&] { Put("db", true, true); });
  EXPECT_EQ(Ends({}), "done");
  EXPECT_EQ(out_.str(),
            "Waiting for 1 pods to be ready...\nstatefulset rolling update complete 1 pods at "
            "revision r1...\n");
  EXPECT_THAT(err_.str(), HasSubstr("waiting for pod/db-0"));
  EXPECT_LT(plane_.clock.elapsed(), 5200ms);
  EXPECT_EQ(plane_.Asked("watch leases"), 0);
}

TEST_F(FollowTest, EndsAtItsTimeoutOrWhenTheWorkloadIsDeleted) {
  Put("db", false, false);
  EXPECT_EQ(Ends({.timeout = 5s}), kTimedOut);
  EXPECT_THAT(plane_.clock.elapsed(), testing::AllOf(testing::Ge(5s), testing::Le(6600ms)));
  EXPECT_EQ(plane_.Asked("watch pods"), 1);
  plane_.After(2s, [&] { plane_.Delete(Set("db")); });
  EXPECT_EQ(Ends({.timeout = 5s}), "object has been deleted");
}

TEST_F(FollowTest, ExplainsAFailureWithNothingOfOtherWorkloads) {
  Put("db", false, false);
  plane_.Put(
      WarningManifest(PodManifest(Set("db")), "Unhealthy", "Readiness probe failed: no disk"));
  plane_.AddCrowd(30);
  EXPECT_EQ(Ends({.timeout = 2s}), kTimedOut);
  EXPECT_THAT(err_.str(), testing::AllOf(HasSubstr("no disk"), HasSubstr("node/node-1")));
  EXPECT_LT(plane_.objects_sent, 30);
}

TEST_F(FollowTest, OverrulesAStuckCountOnlyAfterTheGraceAndReadingThePod) {
  Put("db", false, true);
  EXPECT_EQ(Ends({.grace = 10s}), "done");
  EXPECT_THAT(plane_.clock.elapsed(), testing::AllOf(testing::Ge(10s), testing::Le(15s)));
  EXPECT_THAT(err_.str(), HasSubstr("the status of statefulset/db is stuck"));
  EXPECT_GT(plane_.Asked("get pods/db-0"), 0);
}

TEST_F(FollowTest, DoesNotOverruleOnAPodThatOnlyItsCacheCallsReady) {
  Put("db", false, true);
  plane_.After(4s, [&] {
    for (const char* server : {kServerA, kServerB}) plane_.CacheOf(server, "pods").lossy = true;
    Put("db", false, false);
  });
  EXPECT_EQ(Ends({.timeout = 20s, .grace = 5s}), kTimedOut);
}

TEST_F(FollowTest, DoesNotSucceedOnCountsAlone) {
  Put("db", true, false);
  EXPECT_EQ(Ends({.watch = false}), "done");
  EXPECT_EQ(out_.str(), "Waiting for 1 pods to be ready...\n");
  plane_.silent = {"kube-controller-manager"};
  EXPECT_THAT(Ends({.fail_fast = true, .grace = 3s}), HasSubstr("controller manager"));
}

TEST_F(FollowTest, CatchesUpWhenItsWatchFallsSilent) {
  Put("db", false, false);
  plane_.After(1s, [&] {
    for (const char* resource : {"pods", "statefulsets"})
      plane_.CacheOf(kServerA, resource).frozen = true;
    Put("db", true, true);
  });
  EXPECT_EQ(Ends({.timeout = 15s}), "done");
  EXPECT_THAT(err_.str(), testing::Not(HasSubstr("stuck")));
}

TEST_F(FollowTest, NamesTheCacheThatHidesTheSpec) {
  Put("db", true, true);
  plane_.CacheOf(kServerB, "statefulsets").frozen = true;
  Json changed = Set("db");
  changed["metadata"]["generation"] = 2;
  plane_.Put(changed);
  EXPECT_THAT(Ends({.fail_fast = true}), HasSubstr(kServerB));
}

TEST_F(FollowTest, PollsAWorkloadThatItMayNotWatch) {
  plane_.forbidden = {"list statefulsets", "watch statefulsets", "list pods", "watch pods"};
  Put("db", false, false);
  plane_.After(3s, [&] { Put("db", true, true); });
  EXPECT_EQ(Ends({.timeout = 5s}), "done");
  EXPECT_THAT(err_.str(), HasSubstr("could not verify statefulset/db"));
}

TEST_F(FollowTest, ClaimsNoSuccessThatARestoreHasUndone) {
  Put("db", false, false);
  plane_.After(1s, [&] {
    const uint64_t backup = plane_.revision();
    Put("db", true, true);
    plane_.Restore(backup);
  });
  EXPECT_THAT(Ends({}), HasSubstr("restored from a backup"));
}

}  // namespace
}  // namespace truestatus::rollout
