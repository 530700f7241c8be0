#include "kube/probes.h"

#include <gtest/gtest.h>

namespace truestatus::kube {
namespace {

using model::Truth;

TEST(ParseProbeSampleTest, ReadsTheCountersAndSkipsTheRest) {
  const ProbeSample sample = ParseProbeSample(R"(# TYPE prober_probe_total counter
prober_probe_duration_seconds_count{container="c",pod="p",probe_type="Readiness"} 9
prober_probe_total{container="c",pod="p",pod_uid="u",probe_type="Readiness",result="failed"} 2
prober_probe_total{container="c",pod="p",pod_uid="u",probe_type="Readiness",result="successful"} 1.000001e+06
prober_probe_total{container="c",pod="p",pod_uid="u",probe_type="Liveness",result="unknown"} 4
prober_probe_total{container="d",pod="p",pod_uid="u",probe_type="Readiness",result="failed"} NaN
prober_probe_total{container="
process_start_time_seconds 1.5e+09
)");
  const std::map<ProbeKey, ProbeCounts> want{{{"u", "c", ProbeType::kReadiness}, {1000001, 2, 0}},
                                             {{"u", "c", ProbeType::kLiveness}, {0, 0, 4}}};
  EXPECT_EQ(sample.counts, want);
  EXPECT_EQ(sample.process_start, 1.5e9);
}

TEST(JudgeProbeTest, NeedsEnoughAttemptsThatAllAgree) {
  const ProbeKey key{"u", "c"};
  const ProbeSample earlier{{{key, {10, 10, 0}}}, 1};
  const struct {
    std::string_view name;
    ProbeCounts later;
    Truth passing;
    double process_start = 1;
  } cases[] = {
      {"no attempt", {10, 10, 0}, Truth::kUnknown},
      {"one success short", {11, 10, 0}, Truth::kUnknown},
      {"enough successes", {12, 10, 0}, Truth::kTrue},
      {"one failure short", {10, 12, 0}, Truth::kUnknown},
      {"enough failures", {10, 13, 0}, Truth::kFalse},
      {"both", {20, 11, 0}, Truth::kUnknown},
      {"an unknown result", {20, 10, 1}, Truth::kUnknown},
      {"a counter that fell", {20, 0, 0}, Truth::kUnknown},
      {"another kubelet", {20, 10, 0}, Truth::kUnknown, 2},
  };
  for (const auto& want : cases) {
    const ProbeSample later{{{key, want.later}}, want.process_start};
    EXPECT_EQ(JudgeProbe(earlier, later, key, {2, 3}).passing, want.passing) << want.name;
  }
}

}  // namespace
}  // namespace truestatus::kube
