#include "live/verdicts.h"

#include <gtest/gtest.h>

#include "support/sample.h"

namespace truestatus::live {
namespace {

using verify::Verdict;

class VerdictsTest : public testing::Test {
 protected:
  void Put(const model::Object& object) {
    const model::ObjectKey key = model::KeyOf(object);
    verdicts_.Before(key, &object);
    cluster_.Put(object);
    verdicts_.After(key);
  }

  int64_t JudgedAt(int second) {
    const int64_t before = verdicts_.units_judged();
    verdicts_.Judge(kStart + Seconds(second));
    return verdicts_.units_judged() - before;
  }

  // The worst verdict at that second, once the comparisons up to `compared_` have ended.
  Verdict VerdictAt(int second) {
    verdicts_.Judge(kStart + Seconds(second));
    const auto accused = confirmations_.Look(verdicts_.Wrong(), compared_);
    if (!accused.empty()) confirmations_.Await(accused, ++tickets_);
    const verify::Report report =
        verdicts_.MakeReport([&](const auto& unit) { return confirmations_.Confirmed(unit); });
    return report.findings.empty() ? Verdict::kOk : report.findings.front().verdict;
  }

  model::Cluster cluster_ = ListedCluster();
  int contradictions_ = 0;
  Verdicts verdicts_{cluster_, "", {}, [this](const verify::Finding&) { ++contradictions_; }};
  Confirmations confirmations_;
  uint64_t tickets_ = 0;
  uint64_t compared_ = 0;
};

TEST_F(VerdictsTest, JudgesOnlyWhatAChangeTouches) {
  for (const char* name : {"a", "b", "c"}) Put(SampleSet(name));
  EXPECT_EQ(JudgedAt(0), 3);
  EXPECT_EQ(JudgedAt(1), 0);
  Put(SampleSet("b"));
  Put(SampleSet("b"));
  EXPECT_EQ(JudgedAt(2), 1);
}

TEST_F(VerdictsTest, CallsNothingWrongBeforeTheGraceAndAComparison) {
  Put(SampleSet("a"));
  EXPECT_EQ(VerdictAt(0), Verdict::kOk);
  Put(SampleSet("a", 1));
  EXPECT_EQ(VerdictAt(10), Verdict::kSettling);
  EXPECT_EQ(VerdictAt(39), Verdict::kSettling);
  EXPECT_EQ(tickets_, 0);
  EXPECT_EQ(VerdictAt(40), Verdict::kSuspect);
  EXPECT_EQ(VerdictAt(41), Verdict::kSuspect);
  compared_ = tickets_;
  EXPECT_EQ(VerdictAt(42), Verdict::kWrong);

  Put(SampleSet("a"));
  EXPECT_EQ(VerdictAt(43), Verdict::kOk);
  Put(SampleSet("a", 1));
  EXPECT_EQ(VerdictAt(44), Verdict::kSettling);
  EXPECT_EQ(VerdictAt(74), Verdict::kSuspect);
  EXPECT_EQ(tickets_, 2);
}

TEST_F(VerdictsTest, CountsAContradictionThatNoPassSees) {
  model::Pod pod{.meta = SampleMeta("web"),
                 .spec = std::make_shared<model::PodSpec>(),
                 .phase = model::Phase::kFailed,
                 .ready = {model::Truth::kTrue}};
  EXPECT_EQ(VerdictAt(0), Verdict::kOk);
  Put(pod);
  Put(pod);
  pod.ready.status = model::Truth::kFalse;
  Put(pod);
  Put(SampleSet("merely-wrong", 1));
  Put(SampleSet("merely-wrong"));
  EXPECT_EQ(VerdictAt(1), Verdict::kOk);
  EXPECT_EQ(contradictions_, 1);
}

}  // namespace
}  // namespace truestatus::live
