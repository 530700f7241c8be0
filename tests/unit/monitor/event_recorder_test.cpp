#include "monitor/event_recorder.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "kinds/replica_set.h"
#include "support/sample.h"

namespace truestatus::monitor {
namespace {

class EventRecorderTest : public testing::Test {
 protected:
  EventRecorderTest() { cluster_.Put(set_); }

  std::string ReasonsAt(int second, std::vector<verify::Finding> findings = {}) {
    std::string reasons;
    for (const auto& event : recorder_.Update(ReportAt(second, std::move(findings)), cluster_)) {
      reasons += event.reason;
      last_ = event;
    }
    return reasons;
  }

  void FailLast(int second) { recorder_.Tried(last_, false, kStart + Seconds(second)); }

  // As the watch of Events would bring a warning.
  model::ObjectKey Store(int second) {
    model::Event warning{SampleMeta("event"), set_.meta.uid, true, model::Symbol(kWrongReason)};
    warning.meta.touched = kStart + Seconds(second);
    cluster_.Put(warning);
    return model::KeyOf(warning);
  }

  kube::EventReport last_;
  model::Cluster cluster_ = ListedCluster();
  const kinds::ReplicaSet set_ = SampleSet("web");
  const verify::Finding wrong_ = WrongCount(set_);
  EventRecorder recorder_;
};

TEST_F(EventRecorderTest, TellsOfEachTurnOnce) {
  verify::Finding settling = wrong_;
  settling.verdict = verify::Verdict::kSettling;
  EXPECT_EQ(ReasonsAt(0, {settling}), "");
  EXPECT_EQ(ReasonsAt(1, {wrong_, wrong_}), "StatusWrong");
  EXPECT_EQ(ReasonsAt(1000, {wrong_}), "");
  EXPECT_EQ(ReasonsAt(1001, {settling}), "");
  EXPECT_EQ(ReasonsAt(1002), "StatusRecovered");
  EXPECT_EQ(ReasonsAt(1003), "");
}

TEST_F(EventRecorderTest, AWarningIsRenewedBeforeItExpires) {
  ASSERT_EQ(ReasonsAt(0, {wrong_}), "StatusWrong");
  Store(0);
  EXPECT_EQ(ReasonsAt(1799, {wrong_}), "");
  EXPECT_EQ(ReasonsAt(1800, {wrong_}), "StatusWrong");
  EXPECT_EQ(ReasonsAt(3599, {wrong_}), "");  // The watch need not show it.
  EXPECT_EQ(ReasonsAt(3600, {wrong_}), "StatusWrong");
}

TEST_F(EventRecorderTest, AWarningThatHasGoneIsPostedAgain) {
  ASSERT_EQ(ReasonsAt(0, {wrong_}), "StatusWrong");
  const model::ObjectKey stored = Store(0);
  EXPECT_EQ(ReasonsAt(1, {wrong_}), "");
  cluster_.Erase(stored);
  EXPECT_EQ(ReasonsAt(2, {wrong_}), "StatusWrong");
  EXPECT_EQ(ReasonsAt(3, {wrong_}), "");
}

TEST_F(EventRecorderTest, AFailedWarningIsTriedAgainEverLater) {
  std::vector<int> tries;
  for (int second = 0; second < 400; ++second) {
    if (ReasonsAt(second, {wrong_}).empty()) continue;
    tries.push_back(second);
    FailLast(second);
  }
  EXPECT_THAT(tries, testing::ElementsAre(0, 2, 6, 14, 30, 62, 126, 246, 366));
  EXPECT_EQ(ReasonsAt(1000), "") << "nobody was told that it was wrong";
}

TEST_F(EventRecorderTest, AWarningWhoseAnswerWasLostIsNotRepeated) {
  ASSERT_EQ(ReasonsAt(0, {wrong_}), "StatusWrong");
  FailLast(0);
  Store(0);
  EXPECT_EQ(ReasonsAt(10, {wrong_}), "");
  EXPECT_EQ(ReasonsAt(11), "StatusRecovered");
}

TEST_F(EventRecorderTest, NorIsItLeftStandingIfItShowsOnlyAfterTheRecovery) {
  ASSERT_EQ(ReasonsAt(0, {wrong_}), "StatusWrong");
  FailLast(0);
  EXPECT_EQ(ReasonsAt(1), "");
  Store(0);
  EXPECT_EQ(ReasonsAt(2), "StatusRecovered");
  EXPECT_EQ(ReasonsAt(3), "");
}

TEST_F(EventRecorderTest, AFailedRecoveryIsTriedAgain) {
  ASSERT_EQ(ReasonsAt(0, {wrong_}), "StatusWrong");
  ASSERT_EQ(ReasonsAt(1000), "StatusRecovered");
  FailLast(1000);
  EXPECT_EQ(ReasonsAt(1001), "");
  EXPECT_EQ(ReasonsAt(1002), "StatusRecovered");
}

TEST_F(EventRecorderTest, NeitherADeletionNorAGapIsARecovery) {
  ASSERT_EQ(ReasonsAt(0, {wrong_}), "StatusWrong");
  cluster_.coverage.Failed(model::Pod::kKind, "", "forbidden");
  EXPECT_EQ(ReasonsAt(1), "");
  cluster_ = ListedCluster();
  EXPECT_EQ(ReasonsAt(2), "");
}

TEST_F(EventRecorderTest, AnObjectThatFlapsIsHeldBackUntilTheWindowHasPassed) {
  int told = 0;
  for (int second = 0; second < 600; second += 2) {
    told += ReasonsAt(second, {wrong_}).empty() ? 0 : 1;
    told += ReasonsAt(second + 1).empty() ? 0 : 1;
  }
  EXPECT_EQ(told, 6);
  EXPECT_EQ(ReasonsAt(900, {wrong_}), "StatusWrong");
}

TEST_F(EventRecorderTest, ManyWrongAtOnceAreToldOverTime) {
  std::vector<verify::Finding> findings;
  for (int number = 0; number < 40; ++number) {
    cluster_.Put(SampleSet(std::to_string(number)));
    findings.push_back(WrongCount(SampleSet(std::to_string(number))));
  }
  EXPECT_THAT(recorder_.Update(ReportAt(0, findings), cluster_), testing::SizeIs(30));
  EXPECT_THAT(recorder_.Update(ReportAt(59, findings), cluster_), testing::IsEmpty());
  EXPECT_THAT(recorder_.Update(ReportAt(60, findings), cluster_), testing::SizeIs(10));
}

TEST_F(EventRecorderTest, ANewLeaderDoesNotRepeatAWarningButTellsItsEnd) {
  Store(-60);  // The very second of the finding.
  EXPECT_EQ(ReasonsAt(0, {wrong_}), "");
  EXPECT_EQ(ReasonsAt(1), "StatusRecovered");
}

}  // namespace
}  // namespace truestatus::monitor
