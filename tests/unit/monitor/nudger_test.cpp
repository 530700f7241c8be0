#include "monitor/nudger.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "kinds/replica_set.h"
#include "support/sample.h"

namespace truestatus::monitor {
namespace {

class NudgerTest : public testing::Test {
 protected:
  static constexpr size_t kMostPerHour = 8;

  NudgerTest() { cluster_.Put(set_); }

  // The seconds from `first` up to `end` at which it nudges.
  std::vector<int> NudgesIn(int first, int end, const std::vector<verify::Finding>& findings) {
    std::vector<int> seconds;
    for (int second = first; second < end; ++second) {
      const std::vector<Nudge> nudges = nudger_.Update(
          ReportAt(second, findings), cluster_, [&](const auto& /*finding*/) { return probed_; });
      seconds.insert(seconds.end(), nudges.size(), second);
      for (const Nudge& nudge : nudges) nudger_.Wrote(nudge, fate_, kStart + Seconds(second));
    }
    return seconds;
  }

  model::Cluster cluster_ = ListedCluster();
  const kinds::ReplicaSet set_ = SampleSet("web");
  verify::Finding wrong_ = WrongCount(set_);
  bool probed_ = true;
  repair::Fate fate_ = repair::Fate::kWritten;
  std::vector<RepairOutcome> outcomes_;  // But for kNudged.
  Nudger nudger_{kMostPerHour, Seconds(30), [this](RepairOutcome outcome, const auto&) {
                   if (outcome != RepairOutcome::kNudged) outcomes_.push_back(outcome);
                 }};
};

TEST_F(NudgerTest, BacksOffFromAnObjectThatStaysWrong) {
  EXPECT_THAT(NudgesIn(0, 500, {wrong_}), testing::ElementsAre(0, 40, 110, 240, 490));
  EXPECT_EQ(outcomes_, std::vector(4, RepairOutcome::kIneffective));
}

TEST_F(NudgerTest, ARepairCountsOnceTheStatusHasStayedRight) {
  ASSERT_THAT(NudgesIn(0, 1, {wrong_}), testing::ElementsAre(0));
  NudgesIn(1, 6, {});
  EXPECT_THAT(outcomes_, testing::IsEmpty());
  NudgesIn(6, 20, {});
  EXPECT_THAT(outcomes_, testing::ElementsAre(RepairOutcome::kRepaired));
  EXPECT_THAT(NudgesIn(20, 40, {wrong_}), testing::ElementsAre(36));
}

TEST_F(NudgerTest, WritesNothingThatIsNotWrongOrMayBeInVain) {
  verify::Finding suspect = wrong_;
  suspect.verdict = verify::Verdict::kSuspect;
  EXPECT_THAT(NudgesIn(0, 10, {suspect}), testing::IsEmpty());
  probed_ = false;
  EXPECT_THAT(NudgesIn(10, 20, {wrong_}), testing::IsEmpty());
  probed_ = true;
  wrong_.cause = verify::Cause{verify::CauseKind::kStaleCache};
  EXPECT_THAT(NudgesIn(20, 100, {wrong_}), testing::IsEmpty());
  EXPECT_THAT(outcomes_, testing::ElementsAre(RepairOutcome::kBlocked));
}

TEST_F(NudgerTest, KeepsToItsPaceAndItsHourlyLimit) {
  std::vector<verify::Finding> findings;
  for (int number = 0; number < 20; ++number) {
    cluster_.Put(SampleSet(std::to_string(number)));
    findings.push_back(WrongCount(SampleSet(std::to_string(number))));
  }
  EXPECT_THAT(NudgesIn(0, 100, findings), testing::ElementsAre(0, 0, 1, 1, 2, 2, 3, 3));
  EXPECT_THAT(outcomes_, testing::Contains(RepairOutcome::kLimited));
  EXPECT_THAT(NudgesIn(3599, 3601, findings), testing::ElementsAre(3600, 3600));
}

TEST_F(NudgerTest, TriesAgainSoonAfterAConflictAndLateAfterARefusal) {
  fate_ = repair::Fate::kConflict;
  ASSERT_THAT(NudgesIn(0, 2, {wrong_}), testing::ElementsAre(0));
  fate_ = repair::Fate::kRefused;
  EXPECT_THAT(NudgesIn(2, 35, {wrong_}), testing::ElementsAre(2, 32));
  EXPECT_EQ(outcomes_, (std::vector{RepairOutcome::kConflict, RepairOutcome::kFailed,
                                    RepairOutcome::kFailed}));
}

TEST_F(NudgerTest, AStatusThatGoesWrongAgainWasNotRepaired) {
  ASSERT_THAT(NudgesIn(0, 1, {wrong_}), testing::ElementsAre(0));
  NudgesIn(1, 4, {});
  EXPECT_THAT(NudgesIn(4, 39, {wrong_}), testing::IsEmpty());
  EXPECT_THAT(outcomes_, testing::ElementsAre(RepairOutcome::kIneffective));
}

}  // namespace
}  // namespace truestatus::monitor
