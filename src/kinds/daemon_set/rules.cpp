#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "kinds/daemon_set/daemon_set.h"
#include "kinds/describe.h"
#include "kinds/inaction.h"
#include "status/counting.h"
#include "verify/causes.h"
#include "verify/tally.h"

namespace truestatus::kinds {
namespace {

verify::Tallies TallyDaemonSet(const DaemonSetStatus& said, const DaemonSetRecount& recount) {
  const bool has_nodes = recount.has_nodes;
  const DaemonSetStatus& actual = recount.status;
  const auto if_known = [](bool known, int32_t count) {
    return known ? std::optional(count) : std::nullopt;
  };
  return {{"status.desiredNumberScheduled", if_known(has_nodes, said.desired), actual.desired},
          {"status.currentNumberScheduled", said.current, actual.current, status::kTotal},
          {"status.numberMisscheduled", if_known(has_nodes, said.misscheduled), actual.misscheduled,
           status::kMisscheduled},
          {"status.numberReady", said.ready, actual.ready, status::kReady},
          {"status.numberAvailable", said.available, actual.available, status::kAvailable},
          {"status.numberUnavailable", said.unavailable, actual.unavailable},
          {"status.updatedNumberScheduled", if_known(recount.knows_updated, said.updated),
           actual.updated, status::kUpdated}};
}

// A node's labels and taints change without a date.
verify::Dating DatePlacement(const DaemonSet& set, const DaemonSetRecount& recount,
                             verify::Dating by_pods, const Inquiry& inquiry) {
  const DaemonSetStatus& said = set.status;
  if (said.desired == recount.status.desired && said.misscheduled == recount.status.misscheduled) {
    return by_pods;
  }
  // No state of the nodes gives a status whose own numbers do not add up.
  const bool adds_up = said.desired - int64_t{said.available} == said.unavailable &&
                       said.current <= said.desired &&
                       said.current + int64_t{said.misscheduled} <=
                           std::max<int64_t>(std::ssize(recount.pods), said.current);
  if (!adds_up && inquiry.CoverageOf(model::Pod::kKind) == model::Extent::kProven) return by_pods;
  for (const model::Node* node : inquiry.cluster().All<model::Node>()) {
    by_pods.since = std::max({by_pods.since, node->meta.created, node->ready.since});
  }
  return {by_pods.since, false};
}

std::string PlacementEvidence(const DaemonSetRecount& recount) {
  const std::vector<std::string> empty = recount.EmptyNodeNames();
  const int32_t lacking = recount.status.desired - recount.status.current;
  const std::string where = lacking == 0                   ? "each"
                            : lacking == std::ssize(empty) ? "all but " + NameSome(empty)
                                                           : fmt::format("all but {}", lacking);
  return fmt::format("its selector, affinity and tolerations fit {}, and it has a pod on {}",
                     Count(recount.status.desired, "node"), where);
}

void CheckNodesServed(const DaemonSet& set, const DaemonSetRecount& recount, Inquiry& inquiry) {
  // Before 1.17 the controller placed pods itself, and left out a node that had no room.
  if (!recount.empty_nodes.empty() && inquiry.context().minor.value_or(17) >= 17) {
    const int32_t has = recount.status.current;
    return CheckPodCount({set.meta, recount.pods}, has,
                         has + static_cast<int32_t>(recount.empty_nodes.size()), inquiry,
                         "it should run on " + NameSome(recount.EmptyNodeNames()));
  }
  const model::Pod* ended = nullptr;
  const auto order = [](const model::Pod* pod) {
    return std::pair(pod->status_changed, pod->meta.name.view());
  };
  for (const status::Share& share : recount.pods) {
    if (!share.in(status::kTotal) || !share.pod->terminal() || share.pod->meta.deleting()) continue;
    if (ended == nullptr || order(share.pod) < order(ended)) ended = share.pod;
  }
  if (ended == nullptr) return;
  constexpr Seconds kLongestBackOff{900};  // On a node where its pods keep failing.
  const Seconds back_off = ended->phase == model::Phase::kFailed ? kLongestBackOff : Seconds{0};
  const std::array<status::Share, 1> alone{{{ended}}};
  ReportEndedPod({.owner = set.meta, .pods = alone, .due = ended->meta.touched.After(back_off)},
                 *ended, inquiry);
}

model::Gap UnknownSelectorGap(const DaemonSet& set, const Inquiry& inquiry) {
  const bool has_namespace = inquiry.cluster().Find<model::Namespace>({}, set.meta.ns) != nullptr;
  return {"", "", "partial",
          fmt::format("a DaemonSet in {} leaves out nodes, which is right only if {}",
                      set.meta.ns.view(),
                      has_namespace ? "OpenShift's default node selector excludes them"
                                    : "the node selector of that Namespace, which was not read, or "
                                      "OpenShift's default excludes them")};
}

}  // namespace

void JudgeDaemonSet(const DaemonSet& set, Inquiry& inquiry) {
  // The controller stops writing the status of a DaemonSet that is being deleted.
  if (set.meta.deleting()) return;
  const DaemonSetRecount& recount = Derived<RecountDaemonSet>(set, inquiry.facts());
  const std::optional<verify::Cause> refusal =
      recount.status.desired == recount.status.current
          ? std::nullopt
          : verify::FindCreateRefusal(set.meta, inquiry.context());
  // Every count depends on the spec.
  if (!verify::CheckObserved(set.meta, set.observed_generation, inquiry, refusal)) return;

  if (!recount.has_nodes) {
    inquiry.CannotTellWithout(model::Node::kKind);
    if (set.status.misscheduled != 0 || recount.status.current != set.status.current) return;
  }
  if (recount.rests_on_unknown_selector) inquiry.CannotTell(UnknownSelectorGap(set, inquiry));
  const verify::Headcount headcount{
      model::Pod::kKind, recount.status.current + recount.status.misscheduled,
      status::Saturated(int64_t{set.status.current} + set.status.misscheduled),
      recount.has_nodes ? recount.status.desired : recount.status.current, recount.pods.empty()};
  if (!verify::HasChildren(headcount, inquiry)) return;
  inquiry.WakeAt(recount.changes_at);

  const auto retally = [&](const status::Facts& facts) {
    return TallyDaemonSet(set.status, Derived<RecountDaemonSet>(set, facts));
  };
  const verify::Tallies miscounts = verify::FindMiscounts(retally, inquiry);
  if (miscounts.empty()) {
    if (recount.has_nodes && recount.status.current == set.status.current)
      CheckNodesServed(set, recount, inquiry);
    return verify::DoubtAvailability(rule::kDaemonSetStatusWrong, recount.changes_at, inquiry,
                                     retally);
  }
  Finding finding =
      verify::DescribeMiscounts(rule::kDaemonSetStatusWrong, miscounts, recount.pods, inquiry);
  verify::Dating dating =
      verify::DateMiscounts(miscounts, recount.pods, set.meta, headcount, inquiry);
  if (recount.has_nodes) {
    finding.evidence.push_back(PlacementEvidence(recount));
    dating = DatePlacement(set, recount, dating, inquiry);
  }
  finding.cause = refusal;
  inquiry.Report(std::move(finding), dating);
}

}  // namespace truestatus::kinds
