#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "kinds/workload.h"
#include "model/meta.h"
#include "status/facts.h"

namespace truestatus::kinds {

struct JobStatus {
  int32_t active = 0;
  std::optional<int32_t> ready;
  std::optional<int32_t> terminating;

  bool operator==(const JobStatus&) const = default;
};

struct Job {
  static constexpr model::KindInfo kInfo{
      .name = "Job", .api_version = "batch/v1", .plural = "jobs", .in_category_all = true};
  static constexpr model::Kind kKind{kInfo};

  model::Meta meta;
  model::Selector selector;
  std::optional<int32_t> completions;
  std::optional<int32_t> parallelism;
  bool has_failure_policy = false;
  bool suspend = false;
  bool indexed = false;
  bool has_backoff_per_index = false;
  model::Symbol managed_by;
  JobStatus status;
  // Running totals. The pods behind them may be gone, so they cannot be recounted.
  int32_t succeeded = 0;
  int32_t failed = 0;
  std::vector<model::Symbol> uncounted_succeeded;
  std::vector<model::Symbol> uncounted_failed;
  model::Stamp started;
  model::Stamp completed;  // Only if it succeeded.
  std::vector<model::Condition> conditions;
};

namespace rule {
inline constexpr std::string_view kJobStatusWrong = "job-status-wrong";
inline constexpr std::string_view kJobPodsUncounted = "job-pods-uncounted";
inline constexpr std::string_view kJobNotFinished = "job-not-finished";
inline constexpr std::string_view kJobFinishedButReady = "job-finished-but-ready";
}  // namespace rule

struct JobRecount : status::Recount<JobStatus> {
  int32_t least_succeeded = 0;               // Pods that the running total must have counted.
  std::vector<const model::Pod*> uncounted;  // Ended pods that still hold the tracking finalizer.
};

JobRecount RecountJob(const Job& job, const status::Facts& facts);

Seconds BackOffAfter(int64_t failures);
// Until when, at the latest, the controller waits after a pod's failure before it makes the next.
// Unset if no pod has failed.
model::Stamp BackOffEnd(const Job& job, const JobRecount& recount);

// The condition Complete or Failed, if either is True. Such a Job is never synced again.
const model::Condition* FinalCondition(const Job& job);

// Whether the built-in controller is in charge.
bool IsManagedByKubernetes(const Job& job);

// The known bug, if one fits, by which the API server refuses this Job's status from its own
// controller.
std::optional<verify::Cause> FindRefusedWrite(const Job& job, const JobRecount& recount,
                                              verify::Inquiry& inquiry);

void JudgeJob(const Job& job, verify::Inquiry& inquiry);

}  // namespace truestatus::kinds
