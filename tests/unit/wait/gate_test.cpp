#include "wait/gate.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "model/selector_syntax.h"
#include "support/api_server.h"

namespace truestatus::wait {
namespace {

using explain::State;
using testing::AllOf;
using testing::ElementsAre;
using testing::Ge;
using testing::HasSubstr;
using testing::Le;

class GateTest : public testing::Test {
 protected:
  GateTest() {
    plane_.Renew(ControllerManagerLeaseManifest(), 2s);
    plane_.Renew(NodeLeaseManifest(), 10s);
  }

  static Json Set(const std::string& name, int ready = 1) {
    return WorkloadManifest("StatefulSet", name, ready);
  }

  static Json Job(const std::string& end = "") {
    Json job = WorkloadManifest("Job", "migrate");
    job["status"] = Json::object();
    if (!end.empty()) job["status"]["conditions"].push_back(ConditionManifest(end, true));
    return job;
  }

  void Put(const std::string& name, bool says_ready, bool is_ready) {
    plane_.Put(PodManifest(Set(name), is_ready, plane_.Now()));
    plane_.Put(Set(name, says_ready ? 1 : 0));
  }

  // "done rolled-out" for each. Names are as in "sts/db", or "sts/" for all.
  std::vector<std::string> Ends(std::vector<std::string> names, Request request = {},
                                std::initializer_list<std::string_view> goals = {}) {
    for (const std::string& name : names) {
      const std::vector<std::string_view> parts = Split(name, '/');
      request.targets.push_back(
          {model::KindSpelled(parts[0]).value_or(kSecret), Shop(), Symbol(parts[1])});
    }
    for (const std::string_view goal : goals) request.goals.push_back(ParseGoal(goal).value());
    outcome_ = Await(plane_.Client(), request);
    std::vector<std::string> ends;
    for (const Row& row : outcome_.rows) {
      ends.push_back(std::string(Name(row.standing.state)) + " " + row.standing.code);
    }
    return ends;
  }

  ControlPlane plane_;
  Outcome outcome_;
};

TEST_F(GateTest, WaitsForAllAtOnceAndForWhatDoesNotExistYet) {
  Put("db", false, false);
  plane_.After(2s, [&] { plane_.Put(Job()); });
  plane_.After(3s, [&] { plane_.Put(Job("Complete")); });
  plane_.After(5s, [&] { Put("db", true, true); });
  EXPECT_THAT(Ends({"sts/db", "job/migrate", "secret/keys"}),
              ElementsAre("done rolled-out", "done complete", "done not-read"));
  EXPECT_THAT(outcome_.took, AllOf(Ge(5s), Le(5200ms)));
  EXPECT_THAT(outcome_.rows[1].at, AllOf(Ge(3s), Le(3100ms)));
  EXPECT_THAT(plane_.requests, testing::Each(testing::Not(HasSubstr("secrets"))));
  EXPECT_EQ(plane_.Asked("watch leases"), 0);
}

TEST_F(GateTest, AllMustBeDoneAtTheSameTime) {
  Put("early", true, true);
  Put("late", false, false);
  plane_.After(1s, [&] { Put("early", false, false); });
  plane_.After(2s, [&] { Put("late", true, true); });
  EXPECT_THAT(Ends({"sts/"}, {.timeout = 4s}),
              ElementsAre("waiting failing-probe", "done rolled-out"));
  EXPECT_TRUE(outcome_.timed_out);
}

TEST_F(GateTest, AsksByKindAndHardlyByTime) {
  const auto asked = [&](int sets, Duration time) {
    for (int n = 0; n < sets; ++n) Put("db" + std::to_string(n), n > 0, n > 0);
    plane_.requests.clear();
    Ends({"sts/"}, {.timeout = time});
    return plane_.requests.size();
  };
  const size_t few = asked(20, 2s);
  EXPECT_LE(asked(20, 60s), few + 6);
  EXPECT_EQ(asked(100, 2s), few);
}

TEST_F(GateTest, ReadsNothingOfOtherWorkloads) {
  const auto sent = [&] {
    Put("db", false, false);
    Put("cache", true, true);
    plane_.After(2s, [&] { Put("db", true, true); });
    plane_.objects_sent = 0;
    EXPECT_THAT(Ends({"sts/db", "sts/cache"}), ElementsAre("done rolled-out", "done rolled-out"));
    return plane_.objects_sent;
  };
  const size_t alone = sent();
  plane_.AddCrowd(10);
  EXPECT_EQ(sent(), alone);
}

TEST_F(GateTest, FollowsAPodToANodeThatThenDies) {
  Put("db", false, false);
  Json node = NodeManifest("node-2");
  plane_.Put(node);
  plane_.After(1s, [&] {
    Json pod = PodManifest(Set("db"));
    pod["spec"]["nodeName"] = "node-2";
    plane_.Put(pod);
    plane_.Put(Set("db"));
  });
  node["status"]["conditions"][0] = ConditionManifest("Ready", false, kNow + 2s);
  plane_.After(2s, [&] { plane_.Put(node); });
  Ends({"sts/db"}, {.timeout = 6s, .hold = 3s});
  EXPECT_EQ(outcome_.state(), State::kWaiting);
  EXPECT_THAT(outcome_.rows[0].standing.message(), HasSubstr("node-2"));
}

TEST_F(GateTest, FollowsAWorkloadThatComesBackWithAnotherSelector) {
  Put("db", false, false);
  plane_.After(1s, [&] {
    plane_.Delete(PodManifest(Set("db")));
    plane_.Delete(Set("db"));
    Json set = Set("db");
    Json pod = PodManifest(set);
    set["spec"]["selector"]["matchLabels"]["app"] = pod["metadata"]["labels"]["app"] = "next";
    plane_.Put(pod);
    plane_.Put(set);
  });
  EXPECT_THAT(Ends({"sts/db"}, {.timeout = 3s}), ElementsAre("done rolled-out"));
  EXPECT_TRUE(outcome_.rows[0].standing.verified);
}

TEST_F(GateTest, FindsTheWorkloadOfAServiceThatHasNoPods) {
  Json service = Manifest("Service", "db");
  service["spec"] = {{"selector", {{"app", "db"}}}, {"clusterIP", "None"}};
  Json set = Set("db");
  set["spec"]["replicas"] = 0;
  plane_.Put(service);
  plane_.Put(set);
  EXPECT_THAT(Ends({"svc/db"}, {.timeout = 2s}), ElementsAre("done scaled-to-zero"));
}

TEST_F(GateTest, EndsAtTheFirstFailureUnlessToldNotTo) {
  Put("db", false, false);
  plane_.Put(Job("Failed"));
  plane_.After(4s, [&] { Put("db", true, true); });
  EXPECT_THAT(Ends({"sts/db", "job/migrate"}),
              ElementsAre("waiting failing-probe", "failed failed"));
  EXPECT_LE(outcome_.took, 1s);
  EXPECT_THAT(Ends({"sts/db", "job/migrate"}, {.fail_fast = false}),
              ElementsAre("done rolled-out", "failed failed"));
  EXPECT_FALSE(outcome_.timed_out);
}

TEST_F(GateTest, RemembersAJobThatIsDeletedAsItEnds) {
  plane_.Put(Job());
  plane_.After(1s, [&] {
    plane_.Put(Job("Complete"));
    plane_.Delete(Job("Complete"));
  });
  EXPECT_THAT(Ends({"job/migrate"}), ElementsAre("done complete"));
}

TEST_F(GateTest, ASelectorThatMatchesNothingIsNoSuccess) {
  Put("db", true, true);
  EXPECT_THAT(Ends({"sts/"}, {.selector = *model::ParseSelector("a=b"), .timeout = 1s}),
              ElementsAre("waiting no-match"));
}

TEST_F(GateTest, AKindThatMayNotBeReadIsUnknown) {
  Put("db", true, true);
  plane_.forbidden = {"list jobs", "watch jobs"};
  EXPECT_THAT(Ends({"sts/db", "job/migrate", "job/"}),
              ElementsAre("done rolled-out", "unknown forbidden", "unknown forbidden"));
  EXPECT_LE(outcome_.took, 3s);
}

TEST_F(GateTest, GoesByThePodsInBothDirections) {
  Put("stuck", false, true);
  Put("hollow", true, false);
  EXPECT_THAT(Ends({"sts/stuck"}), ElementsAre("done rolled-out"));
  EXPECT_GT(plane_.Asked("get pods/stuck-0"), 0);
  EXPECT_THAT(Ends({"sts/hollow"}, {.timeout = 2s}), ElementsAre("waiting failing-probe"));
}

TEST_F(GateTest, EndsAsTheStatusFollowsTheLastPodAndSaysNothingOfThatLag) {
  Put("db", false, false);
  plane_.After(1010ms, [&] { Put("db", false, true); });
  plane_.After(1090ms, [&] { plane_.Put(Set("db")); });
  const auto on_look = [](std::span<const Row> rows, Duration) {
    EXPECT_THAT(rows[0].standing.detail, testing::Not(HasSubstr("does not say so")));
  };
  const Request request{.targets = {{*model::KindSpelled("sts"), Shop(), Symbol("db")}}};
  EXPECT_EQ(Await(plane_.Client(), request, {on_look}).took, 1090ms);
}

TEST_F(GateTest, IsNotFooledByACacheThatLostTheSpec) {
  Put("db", true, true);
  plane_.CacheOf(kServerA, "statefulsets").lossy = true;
  Json changed = Set("db");
  changed["metadata"]["generation"] = 2;
  plane_.Put(changed);
  EXPECT_THAT(Ends({"sts/db"}, {.timeout = 8s}), ElementsAre(testing::Not(HasSubstr("done"))));
}

TEST_F(GateTest, NamesTheCacheThatHidesTheSpec) {
  Put("db", true, true);
  plane_.CacheOf(kServerB, "statefulsets").frozen = true;
  Json changed = Set("db");
  changed["metadata"]["generation"] = 2;
  plane_.Put(changed);
  EXPECT_THAT(Ends({"sts/db"}), ElementsAre("failed stale-cache"));
  EXPECT_THAT(outcome_.rows[0].standing.summary, HasSubstr(kServerB));
}

TEST_F(GateTest, NamesAStoppedControllerManager) {
  Put("db", true, false);
  plane_.silent = {"kube-controller-manager"};
  EXPECT_THAT(Ends({"sts/db"}, {.grace = 3s}), ElementsAre("failed controller-manager-stopped"));
}

TEST_F(GateTest, CatchesUpWhenItsWatchFallsSilent) {
  Put("db", false, false);
  plane_.After(1s, [&] {
    for (const char* resource : {"pods", "statefulsets"})
      plane_.CacheOf(kServerA, resource).frozen = true;
    Put("db", true, true);
  });
  EXPECT_THAT(Ends({"sts/db"}, {.timeout = 20s}), ElementsAre("done rolled-out"));
}

TEST_F(GateTest, OutlastsAnOutageAndClaimsNothingDuringOne) {
  Put("db", false, false);
  Put("well", true, true);
  plane_.After(1s, [&] { plane_.down = {kServerA, kServerB}; });
  EXPECT_THAT(Ends({"sts/well"}, {.timeout = 8s, .hold = 4s}), ElementsAre("unknown unreachable"));
  plane_.After(5s, [&] {
    Put("db", true, true);
    plane_.down.clear();
  });
  EXPECT_THAT(Ends({"sts/db"}), ElementsAre("done rolled-out"));
}

TEST_F(GateTest, ClaimsNoSuccessThatARestoreHasUndone) {
  Put("db", false, false);
  plane_.After(1s, [&] {
    const uint64_t backup = plane_.revision();
    Put("db", true, true);
    plane_.Restore(backup);
  });
  EXPECT_THAT(Ends({"sts/db"}), ElementsAre("failed etcd-restored"));
}

TEST_F(GateTest, AHoldBeginsAnewAfterARestartThatNoStatusShowed) {
  Json pod = PodManifest(Set("db"));
  plane_.Put(pod);
  plane_.Put(Set("db"));
  pod["status"]["containerStatuses"][0]["restartCount"] = 1;
  plane_.After(6s, [&] { plane_.Put(pod); });
  Ends({"sts/db"}, {.hold = 10s});
  EXPECT_EQ(outcome_.state(), State::kDone);
  EXPECT_THAT(outcome_.took, AllOf(Ge(16s), Le(17s)));

  plane_.After(6s, [&] { Put("db", true, true); });
  Ends({"sts/db"}, {.timeout = 12s, .hold = 10s});
  EXPECT_EQ(outcome_.state(), State::kWaiting);
}

TEST_F(GateTest, AFailedPodIsNotReadyWhateverItSays) {
  Json pod = PodManifest(Set("db"));
  pod["status"]["phase"] = "Failed";
  plane_.Put(pod);
  EXPECT_THAT(Ends({"pod/db-0"}, {}, {"condition=Ready"}), ElementsAre("failed failed"));
  EXPECT_THAT(Ends({"pod/db-0"}, {}, {"jsonpath={.status.phase}=Failed"}), ElementsAre("done met"));
}

TEST_F(GateTest, AJobThatHasEndedMeetsNoOtherCondition) {
  plane_.Put(Job("Failed"));
  EXPECT_THAT(Ends({"job/migrate"}, {}, {"condition=Complete"}), ElementsAre("failed failed"));
  EXPECT_THAT(Ends({"job/migrate"}, {}, {"create", "condition=Failed"}), ElementsAre("done met"));
  plane_.Put(Job("Complete"));
  EXPECT_THAT(Ends({"job/migrate"}, {}, {"condition=Failed"}), ElementsAre("failed ended"));
}

TEST_F(GateTest, AnotherObjectOfTheSameNameCountsAsDeleted) {
  plane_.Put(Job());
  plane_.After(2s, [&] {
    Json next = Job();
    plane_.Delete(next);
    next["metadata"]["uid"] = "another";
    plane_.Put(next);
  });
  EXPECT_THAT(Ends({"job/migrate"}, {}, {"delete"}), ElementsAre("done deleted"));
  EXPECT_GE(outcome_.took, 2s);
}

}  // namespace
}  // namespace truestatus::wait
