#include "monitor/engine.h"

#include <gtest/gtest.h>

#include "monitor/confirmations.h"
#include "monitor/sample.h"

namespace truestatus::monitor {
namespace {

using verify::Verdict;

class EngineTest : public testing::Test {
 protected:
  void Put(const model::Object& object) {
    const model::ObjectKey key = model::KeyOf(object);
    engine_.Before(key, &object);
    cluster_.Put(object);
    engine_.After(key);
  }

  // The worst verdict at that second, once the comparisons up to `compared_` have ended.
  Verdict VerdictAt(int second) {
    engine_.Judge(kStart + Seconds(second));
    confirmations_.Update(
        engine_.troubled(), cluster_, [&](const auto& /*objects*/) { return ++tickets_; },
        [&](uint64_t ticket) { return ticket <= compared_; });
    const verify::Report report =
        engine_.MakeReport([&](const auto& unit) { return confirmations_.Confirmed(unit); });
    return report.findings.empty() ? Verdict::kOk : report.findings.front().verdict;
  }

  model::Cluster cluster_ = ListedCluster();
  int contradictions_ = 0;
  Engine engine_{cluster_, "", {}, [this](const verify::Finding&) { ++contradictions_; }};
  Confirmations confirmations_;
  uint64_t tickets_ = 0;
  uint64_t compared_ = 0;
};

TEST_F(EngineTest, JudgesOnlyWhatAChangeTouches) {
  for (const char* name : {"a", "b", "c"}) Put(SampleSet(name));
  EXPECT_EQ(engine_.Judge(kStart), 3);
  EXPECT_EQ(engine_.Judge(kStart + Seconds(1)), 0);
  Put(SampleSet("b"));
  Put(SampleSet("b"));
  EXPECT_EQ(engine_.Judge(kStart + Seconds(2)), 1);
}

TEST_F(EngineTest, CallsNothingWrongBeforeTheGraceAndAComparison) {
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

TEST_F(EngineTest, CountsAContradictionThatNoPassSees) {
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
}  // namespace truestatus::monitor
