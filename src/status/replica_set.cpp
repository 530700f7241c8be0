#include "status/replica_set.h"

#include "status/counting.h"

namespace truestatus::status {

Recount<model::ReplicaSetStatus> RecountReplicaSet(const model::ReplicaSet& set,
                                                   const Facts& facts) {
  Recount<model::ReplicaSetStatus> recount;
  for (const model::Pod* pod : facts.cluster.PodsOwnedBy(set.meta)) {
    Share share = ShareIfActive(*pod, set.selector, set.min_ready, facts);
    const bool labeled = pod->meta.labels.Includes(set.pod_template.labels) ||
                         pod->meta.labels.redacted() || set.pod_template.labels.redacted();
    if (share.in(kTotal) && labeled) share.counters |= kLabeled;
    recount.pods.push_back(share);
  }
  recount.status = {.replicas = CountIn(recount.pods, kTotal),
                    .fully_labeled = CountIn(recount.pods, kLabeled),
                    .ready = CountIn(recount.pods, kReady),
                    .available = CountIn(recount.pods, kAvailable),
                    .terminating = CountIn(recount.pods, kTerminating)};
  recount.changes_at = NextAvailable(recount.pods);
  return recount;
}

}  // namespace truestatus::status
