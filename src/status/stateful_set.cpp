#include "status/stateful_set.h"

#include "status/counting.h"

namespace truestatus::status {
namespace {

bool IsMember(const model::Pod& pod, const model::StatefulSet& set) {
  const std::string_view name = pod.meta.name.view();
  const size_t dash = name.find_last_not_of("0123456789");
  return dash != std::string_view::npos && dash + 1 < name.size() && name[dash] == '-' &&
         set.meta.name == name.substr(0, dash);
}

Share ShareOfMember(const model::Pod& pod, const model::StatefulSet& set, const Facts& facts) {
  if (!StillSelects(set.selector, pod.meta)) return {&pod, 0, Shortfall::kNotSelected};
  if (!IsMember(pod, set)) return {&pod, 0, Shortfall::kForeignName};
  Share share{&pod, kTotal, pod.terminal() ? Shortfall::kEnded : Shortfall::kNotReady};
  const bool runs =
      pod.phase == model::Phase::kRunning || (facts.view == View::kCorrected && !pod.terminal());
  if (runs) {
    share.shortfall = pod.meta.deleting() ? Shortfall::kTerminating : Shortfall::kNone;
    CountReadiness(share, set.min_ready, facts);
  }
  return share;
}

int32_t CountRevision(std::vector<Share>& shares, const model::Symbol& revision, Counter counter) {
  for (Share& share : shares) {
    const model::Meta& meta = share.pod->meta;
    if (share.in(kTotal) && !meta.deleting() &&
        revision == meta.labels["controller-revision-hash"]) {
      share.counters |= counter;
    }
  }
  return CountIn(shares, counter);
}

}  // namespace

Recount<model::StatefulSetStatus> RecountStatefulSet(const model::StatefulSet& set,
                                                     const Facts& facts) {
  Recount<model::StatefulSetStatus> recount;
  for (const model::Pod* pod : facts.cluster.PodsOwnedBy(set.meta)) {
    recount.pods.push_back(ShareOfMember(*pod, set, facts));
  }
  model::StatefulSetStatus& status = recount.status;
  status.replicas = CountIn(recount.pods, kTotal);
  status.ready = CountIn(recount.pods, kReady);
  status.available = CountIn(recount.pods, kAvailable);

  const model::ControllerRevision* present = PresentRevision(set, facts.cluster);
  status.update_revision = present != nullptr ? present->meta.name : set.status.update_revision;
  status.updated = CountRevision(recount.pods, status.update_revision, kUpdated);
  constexpr int kFirstMinorToCompleteOnDelete = 37;
  const bool completes = set.strategy == model::Strategy::kRollingUpdate ||
                         facts.minor >= kFirstMinorToCompleteOnDelete;
  const bool rolled_out = completes && status.replicas == set.replicas &&
                          status.updated == set.replicas && status.ready == set.replicas;
  status.current_revision = rolled_out ? status.update_revision : set.status.current_revision;
  status.current = CountRevision(recount.pods, status.current_revision, kCurrent);
  recount.changes_at = NextAvailable(recount.pods);
  return recount;
}

}  // namespace truestatus::status
