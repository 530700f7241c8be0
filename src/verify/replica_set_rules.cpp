#include "status/replica_set.h"
#include "verify/rules.h"
#include "verify/tally.h"
#include "verify/units.h"

namespace truestatus::verify {
namespace {

Tallies TallyReplicaSet(const model::ReplicaSetStatus& said, const model::ReplicaSetStatus& actual,
                        bool observed) {
  Tallies tallies{{"status.replicas", said.replicas, actual.replicas, status::kTotal},
                  {"status.readyReplicas", said.ready, actual.ready, status::kReady},
                  {"status.terminatingReplicas", said.terminating, actual.terminating.value_or(0),
                   status::kTerminating}};
  if (observed) {
    tallies.insert(tallies.begin() + 2, {{"status.availableReplicas", said.available,
                                          actual.available, status::kAvailable},
                                         {"status.fullyLabeledReplicas", said.fully_labeled,
                                          actual.fully_labeled, status::kLabeled}});
  }
  return tallies;
}

}  // namespace

void JudgeReplicaSet(const model::ReplicaSet& set, Inquiry& inquiry) {
  const bool observed = CheckObserved(set.meta, set.observed_generation, inquiry);
  const auto recount = status::RecountReplicaSet(set, inquiry.facts());
  const Headcount headcount{model::Kind::kPod, recount.status.replicas, set.status.replicas,
                            set.replicas, recount.pods.empty()};
  if (!HasChildren(headcount, inquiry)) return;
  inquiry.WakeAt(recount.changes_at);

  const std::string_view rule = inquiry.subject().key.kind == model::Kind::kReplicaSet
                                    ? rule::kReplicaSetStatusWrong
                                    : rule::kReplicationControllerStatusWrong;
  const auto retally = [&](const status::Facts& facts) {
    return TallyReplicaSet(set.status, status::RecountReplicaSet(set, facts).status, observed);
  };
  const Tallies tallies = TallyReplicaSet(set.status, recount.status, observed);
  const Tallies miscounts = FindMiscounts(tallies, inquiry, retally);
  if (miscounts.empty()) return DoubtAvailability(rule, recount.changes_at, inquiry, retally);
  inquiry.Allege(DescribeMiscounts(rule, miscounts, recount.pods, inquiry),
                 DateMiscounts(miscounts, recount.pods, set.meta, headcount, inquiry));
}

}  // namespace truestatus::verify
