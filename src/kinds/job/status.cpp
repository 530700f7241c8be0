#include "kinds/job/job.h"

#include <algorithm>

#include "status/counting.h"

namespace truestatus::kinds {

JobRecount RecountJob(const Job& job, const status::Facts& facts) {
  JobRecount recount;
  for (const model::Pod* pod : facts.cluster.OwnedBy<model::Pod>(job.meta)) {
    const status::Share share = status::ShareIfActive(*pod, job.selector, Seconds{0}, facts);
    recount.pods.push_back(share);
    if (share.shortfall != status::Shortfall::kEnded) continue;
    if (pod->tracked_by_job) {
      recount.uncounted.push_back(pod);
    } else if (pod->phase == model::Phase::kSucceeded && !pod->meta.deleting() && !job.indexed) {
      ++recount.least_succeeded;
    }
  }
  recount.status = {.active = status::CountIn(recount.pods, status::kTotal),
                    .ready = status::CountIn(recount.pods, status::kReady),
                    .terminating = status::CountIn(recount.pods, status::kTerminating)};
  return recount;
}

// It is 10 s, and doubles with each failure in a row, up to 10 minutes.
Seconds BackOffAfter(int64_t failures) {
  if (failures <= 0) return Seconds{0};
  return std::min(Seconds{600}, Seconds{10 << std::min<int64_t>(failures - 1, 6)});
}

model::Stamp BackOffEnd(const Job& job, const JobRecount& recount) {
  int64_t failures = job.failed + std::ssize(job.uncounted_failed);
  model::Stamp last;
  for (const status::Share& share : recount.pods) {
    const model::Pod& pod = *share.pod;
    if (pod.phase != model::Phase::kFailed && (pod.terminal() || !pod.meta.deleting())) continue;
    last = std::max({last, pod.status_changed, pod.meta.deleted});
    if (pod.tracked_by_job) ++failures;
  }
  return last.After(BackOffAfter(std::max<int64_t>(failures, 1)));
}

const model::Condition* FinalCondition(const Job& job) {
  for (const model::Condition& condition : job.conditions) {
    if (condition.holds() && (condition.type == "Complete" || condition.type == "Failed")) {
      return &condition;
    }
  }
  return nullptr;
}

bool IsManagedByKubernetes(const Job& job) {
  return job.managed_by.empty() || job.managed_by == "kubernetes.io/job-controller";
}

}  // namespace truestatus::kinds
