#include "status/job.h"

#include "status/counting.h"

namespace truestatus::status {

JobRecount RecountJob(const model::Job& job, const Facts& facts) {
  JobRecount recount;
  for (const model::Pod* pod : facts.cluster.PodsOwnedBy(job.meta)) {
    const Share share = ShareIfActive(*pod, job.selector, Seconds{0}, facts);
    recount.pods.push_back(share);
    if (share.shortfall != Shortfall::kEnded) continue;
    if (pod->tracked_by_job) {
      recount.uncounted.push_back(pod);
    } else if (pod->phase == model::Phase::kSucceeded && !pod->meta.deleting() && !job.indexed) {
      ++recount.least_succeeded;
    }
  }
  recount.status = {.active = CountIn(recount.pods, kTotal),
                    .ready = CountIn(recount.pods, kReady),
                    .terminating = CountIn(recount.pods, kTerminating)};
  return recount;
}

const model::Condition* FinalCondition(const model::Job& job) {
  for (const model::Condition& condition : job.conditions) {
    if (condition.holds() && (condition.type == "Complete" || condition.type == "Failed")) {
      return &condition;
    }
  }
  return nullptr;
}

bool IsManagedByKubernetes(const model::Job& job) {
  return job.managed_by.empty() || job.managed_by == "kubernetes.io/job-controller";
}

}  // namespace truestatus::status
