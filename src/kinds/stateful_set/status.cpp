#include "kinds/stateful_set/stateful_set.h"

#include "status/counting.h"

namespace truestatus::kinds {
namespace {

bool IsMember(const model::Pod& pod, const StatefulSet& set) {
  const std::string_view name = pod.meta.name.view();
  const size_t dash = name.find_last_not_of("0123456789");
  return dash != std::string_view::npos && dash + 1 < name.size() && name[dash] == '-' &&
         set.meta.name == name.substr(0, dash);
}

status::Share ShareOfMember(const model::Pod& pod, const StatefulSet& set,
                            const status::Facts& facts) {
  if (!status::StillSelects(set.selector, pod.meta))
    return {&pod, 0, status::Shortfall::kNotSelected};
  if (!IsMember(pod, set)) return {&pod, 0, status::Shortfall::kForeignName};
  status::Share share{&pod, status::kTotal,
                      pod.terminal() ? status::Shortfall::kEnded : status::Shortfall::kNotReady};
  const bool runs = pod.phase == model::Phase::kRunning ||
                    (facts.view == status::View::kCorrected && !pod.terminal());
  if (runs) {
    share.shortfall =
        pod.meta.deleting() ? status::Shortfall::kTerminating : status::Shortfall::kNone;
    status::CountReadiness(share, set.min_ready, facts);
  }
  return share;
}

int32_t CountRevision(std::vector<status::Share>& shares, const model::Symbol& revision,
                      status::Counter counter) {
  for (status::Share& share : shares) {
    const model::Meta& meta = share.pod->meta;
    if (share.in(status::kTotal) && !meta.deleting() &&
        revision == meta.labels["controller-revision-hash"]) {
      share.counters |= counter;
    }
  }
  return status::CountIn(shares, counter);
}

}  // namespace

status::Recount<StatefulSetStatus> RecountStatefulSet(const StatefulSet& set,
                                                      const status::Facts& facts) {
  status::Recount<StatefulSetStatus> recount;
  for (const model::Pod* pod : facts.cluster.OwnedBy<model::Pod>(set.meta)) {
    recount.pods.push_back(ShareOfMember(*pod, set, facts));
  }
  StatefulSetStatus& status = recount.status;
  status.replicas = status::CountIn(recount.pods, status::kTotal);
  status.ready = status::CountIn(recount.pods, status::kReady);
  status.available = status::CountIn(recount.pods, status::kAvailable);

  const ControllerRevision* present = PresentRevision(set, facts.cluster);
  status.update_revision = present != nullptr ? present->meta.name : set.status.update_revision;
  status.updated = CountRevision(recount.pods, status.update_revision, status::kUpdated);
  constexpr int kFirstMinorToCompleteOnDelete = 37;
  const bool completes =
      set.strategy == Strategy::kRollingUpdate || facts.minor >= kFirstMinorToCompleteOnDelete;
  const bool rolled_out = completes && status.replicas == set.replicas &&
                          status.updated == set.replicas && status.ready == set.replicas;
  status.current_revision = rolled_out ? status.update_revision : set.status.current_revision;
  status.current = CountRevision(recount.pods, status.current_revision, status::kCurrent);
  recount.changes_at = status::NextAvailable(recount.pods);
  return recount;
}

}  // namespace truestatus::kinds
