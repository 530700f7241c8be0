#include "monitor/nudger.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "kinds/replica_set.h"
#include "monitor/sample.h"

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
    }
    return seconds;
  }

  model::Cluster cluster_ = ListedCluster();
  const kinds::ReplicaSet set_ = SampleSet("web");
  verify::Finding wrong_ = WrongCount(set_);
  bool probed_ = true;
  std::vector<RepairOutcome> outcomes_;
  Nudger nudger_{kMostPerHour,
                 [this](RepairOutcome outcome, const auto&) { outcomes_.push_back(outcome); }};
};

TEST_F(NudgerTest, BacksOffFromAnObjectThatStaysWrong) {
  EXPECT_THAT(NudgesIn(0, 500, {wrong_}), testing::ElementsAre(0, 40, 110, 240, 490));
  EXPECT_EQ(outcomes_, std::vector(4, RepairOutcome::kIneffective));
}

TEST_F(NudgerTest, ARepairCountsOnceTheStatusHasStayedRight) {
  ASSERT_THAT(NudgesIn(0, 1, {wrong_}), testing::ElementsAre(0));
  NudgesIn(1, 5, {});
  EXPECT_THAT(outcomes_, testing::IsEmpty());
  NudgesIn(5, 20, {});
  EXPECT_THAT(outcomes_, testing::ElementsAre(RepairOutcome::kRepaired));
  EXPECT_THAT(NudgesIn(20, 40, {wrong_}), testing::ElementsAre(35));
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
  ASSERT_THAT(NudgesIn(0, 1, {wrong_}), testing::ElementsAre(0));
  nudger_.Wrote(wrong_.object.key, RepairOutcome::kConflict, kStart);
  ASSERT_THAT(NudgesIn(1, 3, {wrong_}), testing::ElementsAre(2));
  nudger_.Wrote(wrong_.object.key, RepairOutcome::kFailed, kStart + Seconds(2));
  EXPECT_THAT(NudgesIn(3, 35, {wrong_}), testing::ElementsAre(32));
}

}  // namespace
}  // namespace truestatus::monitor
