#include "live/examine.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/api_server.h"

namespace truestatus::live {
namespace {

using verify::CauseKind;
using verify::Verdict;

class ExamineTest : public testing::Test {
 protected:
  ExamineTest() {
    plane_.Renew(ControllerManagerLeaseManifest(), 2s);
    plane_.Renew(NodeLeaseManifest(), 10s);
    plane_.Put(PodManifest(web_));
    plane_.Put(web_);
  }

  verify::Report Check(Request request = {.scope = {.ns = "shop"}}) {
    Result<verify::Examination> examination = Examine(plane_.Client(), request);
    if (!examination) ADD_FAILURE() << Describe(examination.error());
    return examination ? examination->report : verify::Report();
  }

  // "wrong replicaset/web stale-cache"
  static std::vector<std::string> Findings(const verify::Report& report) {
    std::vector<std::string> lines;
    for (const verify::Finding& finding : report.findings) {
      lines.push_back(std::string(Name(finding.verdict)) + " " + finding.object.key.str());
      if (finding.cause) lines.back() += " " + std::string(Name(finding.cause->kind));
    }
    return lines;
  }

  static auto WebIsWrong(std::optional<CauseKind> cause = {}) {
    return testing::ElementsAre("wrong replicaset/web" +
                                (cause ? " " + std::string(Name(*cause)) : ""));
  }

  void FailThePod() { plane_.Put(PodManifest(web_, false, plane_.Now())); }

  ControlPlane plane_;
  const Json web_ = WorkloadManifest("ReplicaSet", "web");
};

TEST_F(ExamineTest, AnswersAtOnceIfAllAgrees) {
  const verify::Report report = Check();
  EXPECT_THAT(Findings(report), testing::IsEmpty());
  EXPECT_EQ(report.count(Verdict::kOk), 2);
  EXPECT_EQ(plane_.clock.elapsed(), 0s);
}

TEST_F(ExamineTest, WaitsForAControllerThatIsMerelySlow) {
  FailThePod();
  plane_.After(20s, [&] { plane_.Put(WorkloadManifest("ReplicaSet", "web", 0)); });
  EXPECT_THAT(Findings(Check()), testing::IsEmpty());
  EXPECT_LT(plane_.clock.elapsed(), 22s);
}

TEST_F(ExamineTest, ConfirmsWhatOutlastsTheGraceByReadingEtcd) {
  FailThePod();
  const verify::Report report = Check();
  EXPECT_THAT(Findings(report), WebIsWrong());
  EXPECT_THAT(report.notes, testing::IsEmpty());
  EXPECT_GE(plane_.clock.elapsed(), 30s);
  EXPECT_EQ(plane_.Asked("get pods/web-0"), 2);  // The spot check, and the confirmation.
}

TEST_F(ExamineTest, WithdrawsWhatEtcdDoesNotBearOut) {
  plane_.Put(WorkloadManifest("ReplicaSet", "web", 0));
  plane_.After(500ms, [&] {
    plane_.CacheOf(kServerA, "pods").lossy = true;
    FailThePod();
  });
  EXPECT_THAT(Findings(Check()), testing::IsEmpty());
}

TEST_F(ExamineTest, BlamesTheCacheThatFeedsTheController) {
  plane_.CacheOf(kServerB, "pods").frozen = true;
  FailThePod();
  const verify::Report report = Check();
  EXPECT_THAT(Findings(report), WebIsWrong(CauseKind::kStaleCache));
  ASSERT_EQ(report.stale_caches.size(), 1);
  EXPECT_EQ(report.stale_caches[0].server, kServerB);
  EXPECT_LT(plane_.clock.elapsed(), 35s) << "the probe runs during the grace";
}

TEST_F(ExamineTest, SaysThatACacheCouldNotBeProbed) {
  plane_.down = {kServerB};
  FailThePod();
  EXPECT_THAT(Check().notes, testing::Contains(testing::HasSubstr("reached 1 of 2 API servers")));
}

TEST_F(ExamineTest, BlamesAControllerManagerThatHasStopped) {
  plane_.silent = {"kube-controller-manager"};
  FailThePod();
  EXPECT_THAT(Findings(Check({.scope = {.ns = "shop"}, .grace = 3s})),
              WebIsWrong(CauseKind::kControllerManagerStopped));
}

TEST_F(ExamineTest, ALateLeaseIsAliveOnlyIfItAdvances) {
  for (const char* node : {"slow-clock", "dead"}) {
    plane_.Put(NodeManifest(node));
    plane_.Renew(NodeLeaseManifest(node), 10s, 10min);
  }
  plane_.silent = {"dead"};
  EXPECT_THAT(Findings(Check({})),
              testing::AllOf(testing::Contains(testing::StartsWith("wrong node/dead")),
                             testing::Not(testing::Contains(testing::HasSubstr("slow-clock")))));
}

TEST_F(ExamineTest, FindsARestoreThoughEveryListAgrees) {
  const uint64_t backup = plane_.revision();
  FailThePod();
  plane_.Put(WorkloadManifest("ReplicaSet", "web", 0));
  plane_.Restore(backup);
  const verify::Report report = Check();
  EXPECT_NE(report.Find(CauseKind::kEtcdRestored), nullptr);
  EXPECT_TRUE(report.failed());
}

TEST_F(ExamineTest, AForbiddenKindIsAGap) {
  plane_.forbidden = {"list pods"};
  const verify::Report report = Check();
  EXPECT_EQ(report.count(Verdict::kOk), 0);
  EXPECT_THAT(report.gaps, testing::Contains(testing::Field(&model::Gap::reason, "forbidden")));
}

TEST_F(ExamineTest, AStopEndsTheWait) {
  FailThePod();
  std::stop_source stop;
  plane_.After(5s, [&] { stop.request_stop(); });
  const auto examination = Examine(plane_.Client().Cancellable(stop.get_token()), {});
  ASSERT_FALSE(examination);
  EXPECT_EQ(examination.error().code, ErrorCode::kCancelled);
  EXPECT_EQ(plane_.clock.elapsed(), 5s);
}

}  // namespace
}  // namespace truestatus::live
