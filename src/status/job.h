#pragma once

#include <vector>

#include "status/facts.h"

namespace truestatus::status {

struct JobRecount : Recount<model::JobStatus> {
  int32_t least_succeeded = 0;               // Pods that the running total must have counted.
  std::vector<const model::Pod*> uncounted;  // Ended pods that still hold the tracking finalizer.
};

JobRecount RecountJob(const model::Job& job, const Facts& facts);

// Until when, at the latest, the controller waits after a pod's failure before it makes the next.
// Unset if no pod has failed.
model::Stamp BackOffEnd(const model::Job& job, const JobRecount& recount);

// The condition Complete or Failed, if either is True. Such a Job is never synced again.
const model::Condition* FinalCondition(const model::Job& job);

// Whether the built-in controller is in charge.
bool IsManagedByKubernetes(const model::Job& job);

}  // namespace truestatus::status
