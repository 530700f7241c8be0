#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "kinds/job/job.h"
#include "verify/world.h"

namespace truestatus::verify {
namespace {

// The findings, or else the verdict, on a Job in a dump that has nothing else.
std::string JudgedAlone(const kinds::Job& job) {
  model::Cluster cluster;
  cluster.Put(job);
  const Report report = JudgeAll(cluster, {}, {kNow, NowSource::kFlag});
  if (!report.findings.empty()) return Digest(report);
  return report.count(Verdict::kUnknown) > 0 ? "unknown" : "ok";
}

TEST(JobRulesTest, WithNoPodsAJobIsHeldToItself) {
  const struct {
    kinds::JobStatus status;
    const char* condition;
    int32_t succeeded;
    const char* outcome;
  } cases[] = {
      {{1, 1, 0}, "", 0, "unknown"},
      {{0, 1, 0}, "", 0, "wrong job-status-wrong job/task"},
      {{0, 0, 0}, "Suspended", 0, "wrong job-status-wrong job/task"},
      {{0, 0, 0}, "", 1, "wrong job-not-finished job/task"},
      {{0, 0, 0}, "FailureTarget", 0, "wrong job-not-finished job/task"},
      {{0, 0, 1}, "FailureTarget", 0, "unknown"},
      {{0, 0, 0}, "Complete", 1, "ok"},
      {{1, 0, 0}, "Complete", 1, "wrong job-finished-but-ready job/task"},
      {{0, 1, 0}, "Failed", 0, "wrong job-finished-but-ready job/task"},
  };
  for (const auto& want : cases) {
    kinds::Job job = World().job;
    job.status = want.status;
    job.succeeded = want.succeeded;
    job.conditions = {ConditionOf(want.condition, Truth::kTrue)};
    EXPECT_EQ(JudgedAlone(job), want.outcome) << &want - cases;
  }
}

TEST(JobRulesTest, AFinishedJobMayCountAPodThatRuns) {
  World world;
  world.job.conditions = {ConditionOf("Complete", Truth::kTrue)};
  world.job.status.ready.reset();
  EXPECT_EQ(Digest(world.Check()), "");
  End(world.worker, model::Phase::kSucceeded);
  EXPECT_EQ(Digest(world.Check()), "wrong job-finished-but-ready job/task");
}

bool BlamesARefusedWrite(const Report& report) {
  return !report.findings.empty() && std::ranges::all_of(report.findings, [](const Finding& one) {
    return one.cause && one.cause->kind == CauseKind::kStatusWriteRefused;
  });
}

TEST(JobRulesTest, AResumedJobIsRefusedOnlyByAReleaseWithoutTheFix) {
  const std::pair<const char*, bool> cases[] = {
      {"v1.31.9", false},      {"v1.32.9", true}, {"v1.32.10", false}, {"v1.33.5-eks-1", true},
      {"v1.33.6+k3s1", false}, {"v1.34.1", true}, {"v1.34.2", false},  {"v1.35.0", false}};
  for (const auto& [version, refused] : cases) {
    World world;
    world.job.status = {0, 0, 0};
    world.job.conditions = {ConditionOf("Suspended", Truth::kTrue)};
    world.version = version;
    EXPECT_EQ(Digest(world.Check()), "wrong job-status-wrong job/task");
    EXPECT_EQ(BlamesARefusedWrite(world.Check()), refused) << version;
    world.node.kubelet_version = Symbol(std::exchange(world.version, ""));
    EXPECT_EQ(BlamesARefusedWrite(world.Check()), refused) << "by the kubelet " << version;
  }
}

// The fifth failure, after which the controller waits 160 s. The status still counts that pod.
World FailedAgo(Seconds age) {
  World world;
  model::Pod pod = PodOf(world.job, "task-b");
  End(pod, model::Phase::kFailed);
  pod.status_changed = pod.meta.touched = kNow - age;
  pod.tracked_by_job = true;
  world.more.emplace_back(pod);
  world.job.failed = 4;
  world.job.status = {2, 2, 0};
  return world;
}

TEST(JobRulesTest, ABackOffIsTheCauseOnlyWhileItLasts) {
  const Report frozen = FailedAgo(159s).Check();
  EXPECT_THAT(Digest(frozen), testing::AllOf(testing::HasSubstr("wrong job-pods-uncounted"),
                                             testing::HasSubstr("job-status-wrong")));
  EXPECT_TRUE(BlamesARefusedWrite(frozen));
  EXPECT_FALSE(BlamesARefusedWrite(FailedAgo(160s).Check()));

  World fixed = FailedAgo(159s);
  fixed.version = "v1.37.0";
  EXPECT_FALSE(BlamesARefusedWrite(fixed.Check()));
  World none_ready = FailedAgo(159s);
  SetReadiness(none_ready.worker, false);
  EXPECT_FALSE(BlamesARefusedWrite(none_ready.Check()));
}

}  // namespace
}  // namespace truestatus::verify
