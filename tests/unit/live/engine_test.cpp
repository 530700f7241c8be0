#include "live/engine.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "kinds/replica_set.h"
#include "support/api_server.h"
#include "verify/chain.h"

namespace truestatus::live {
namespace {

using testing::Contains;
using testing::ElementsAre;
using verify::Verdict;

class EngineTest : public testing::Test {
 protected:
  EngineTest() {
    plane_.Renew(ControllerManagerLeaseManifest(), 2s);
    plane_.Renew(NodeLeaseManifest(), 10s);
    plane_.Put(PodManifest(web_));
    plane_.Put(web_);
    VerdictsFor(1s);
  }

  // The worst verdict of each second, without repeats. It is `unknown` while it has not synced.
  std::vector<Verdict> VerdictsFor(Seconds time) {
    std::vector<Verdict> verdicts;
    for (; time > 0s; time -= 1s) {
      engine_.Wait(1s);
      Verdict worst = Verdict::kUnknown;
      if (engine_.informer().HasSynced()) {
        report_ = engine_.Judge();
        worst = report_.findings.empty() ? Verdict::kOk : report_.findings.front().verdict;
      }
      if (verdicts.empty() || verdicts.back() != worst) verdicts.push_back(worst);
    }
    return verdicts;
  }

  void FailThePod() { plane_.Put(PodManifest(web_, false, plane_.Now())); }
  bool HoldsThePod() {
    return engine_.cluster().FindMeta({model::Pod::kKind, Shop(), Symbol("web-0")}) != nullptr;
  }

  ControlPlane plane_;
  const Json web_ = WorkloadManifest("ReplicaSet", "web");
  std::vector<std::string_view> errors_;
  verify::Report report_;
  Engine engine_{
      plane_.Client(),
      {.collections =
           CollectionsOf(verify::KindsNeeded({.targets = {{kinds::ReplicaSet::kKind}}}), "shop"),
       .on_error = [this](WatchError error, auto, const auto&) { errors_.push_back(Name(error)); }},
      "shop",
      {.grace = 10s}};
};

TEST_F(EngineTest, AStatusIsWrongOnlyAfterTheGraceAndFreshReads) {
  FailThePod();
  EXPECT_THAT(VerdictsFor(15s),
              ElementsAre(Verdict::kSettling, Verdict::kSuspect, Verdict::kWrong));
  EXPECT_EQ(plane_.Asked("get pods/web-0"), 1);
  plane_.Put(WorkloadManifest("ReplicaSet", "web", 0));
  EXPECT_THAT(VerdictsFor(1s), ElementsAre(Verdict::kOk));
  EXPECT_THAT(errors_, testing::IsEmpty());
}

TEST_F(EngineTest, AHoleInItsOwnWatchIsNoFinding) {
  plane_.CacheOf(kServerA, "pods").lossy = true;
  FailThePod();
  plane_.Put(WorkloadManifest("ReplicaSet", "web", 0));
  const std::vector<Verdict> verdicts = VerdictsFor(25s);
  EXPECT_THAT(verdicts, testing::Not(Contains(Verdict::kWrong)));
  EXPECT_EQ(verdicts.back(), Verdict::kOk);
  EXPECT_THAT(errors_, ElementsAre("behind", "moved"));
}

TEST_F(EngineTest, ReadsPastAHoleThatEveryServerHas) {
  for (const char* server : {kServerA, kServerB}) plane_.CacheOf(server, "pods").lossy = true;
  FailThePod();
  plane_.Put(WorkloadManifest("ReplicaSet", "web", 0));
  EXPECT_EQ(VerdictsFor(25s).back(), Verdict::kOk);
  EXPECT_THAT(errors_, ElementsAre("behind"));
}

TEST_F(EngineTest, ARegularComparisonFindsWhatNoStatusShows) {
  plane_.forbidden = {"get pods"};  // So the list has to be believed.
  plane_.CacheOf(kServerA, "pods").frozen = true;
  plane_.Delete(PodManifest(web_));
  VerdictsFor(25s);
  EXPECT_TRUE(HoldsThePod());
  VerdictsFor(15s);
  EXPECT_FALSE(HoldsThePod());
}

TEST_F(EngineTest, AFrozenWatchOfLeasesIsNoOutage) {
  plane_.CacheOf(kServerA, "leases").frozen = true;
  for (int second = 0; second < 30; ++second) {
    VerdictsFor(1s);
    ASSERT_FALSE(report_.failed()) << second;
  }
  plane_.silent = {"kube-controller-manager"};
  VerdictsFor(20s);
  EXPECT_NE(report_.Find(verify::CauseKind::kControllerManagerStopped), nullptr);
}

TEST_F(EngineTest, MovesToAServerThatAnswers) {
  plane_.down = {kServerA};
  FailThePod();
  EXPECT_THAT(VerdictsFor(6s), ElementsAre(Verdict::kUnknown, Verdict::kSettling));
  EXPECT_THAT(errors_, Contains("moved"));
}

TEST_F(EngineTest, JudgesNothingWhileNoServerAnswers) {
  plane_.down = {kServerA, kServerB};
  EXPECT_THAT(VerdictsFor(40s), ElementsAre(Verdict::kUnknown));
  plane_.down = {};
  EXPECT_EQ(VerdictsFor(10s).back(), Verdict::kOk);
}

}  // namespace
}  // namespace truestatus::live
