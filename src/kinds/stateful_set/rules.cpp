#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "kinds/describe.h"
#include "kinds/inaction.h"
#include "kinds/stateful_set/stateful_set.h"
#include "verify/causes.h"
#include "verify/tally.h"

namespace truestatus::kinds {
namespace {

verify::Tallies TallyStatefulSet(const StatefulSetStatus& said, const StatefulSetStatus& actual,
                                 bool observed, std::optional<int> minor) {
  verify::Tallies tallies{{"status.replicas", said.replicas, actual.replicas, status::kTotal},
                          {"status.readyReplicas", said.ready, actual.ready, status::kReady}};
  if (!observed) return tallies;
  // A newer client that dumps an older server's objects writes the missing field as 0.
  std::optional<int32_t> available = said.available;
  if (minor) available = *minor >= 23 ? std::optional(said.available.value_or(0)) : std::nullopt;
  tallies.insert(
      tallies.end(),
      {{"status.availableReplicas", available, actual.available.value_or(0), status::kAvailable},
       {"status.updatedReplicas", said.updated, actual.updated, status::kUpdated},
       {"status.currentReplicas", said.current, actual.current, status::kCurrent}});
  return tallies;
}

// Older controllers replace a failed pod without waiting for it to go, fail on its name, and give
// up.
std::optional<verify::Cause> FindLingeringMember(std::span<const status::Share> members,
                                                 const Inquiry& inquiry) {
  if (inquiry.context().minor.value_or(0) >= 32) return std::nullopt;
  std::string_view first;
  for (const status::Share& member : members) {
    const std::string_view name = member.pod->meta.name.view();
    const bool lingers =
        member.in(status::kTotal) && member.pod->terminal() && member.pod->meta.deleting();
    if (lingers && (first.empty() || name < first)) first = name;
  }
  if (first.empty()) return std::nullopt;
  return verify::Cause{
      verify::CauseKind::kCreateRefused, "",
      fmt::format("pod/{} has ended but is not gone, so its successor cannot have its name, and "
                  "the controller gives up",
                  first),
      fmt::format(
          "Find what holds pod/{}, such as a finalizer. The status follows once the pod is gone.",
          first)};
}

void CheckRevisions(const StatefulSetStatus& said, const StatefulSetStatus& actual,
                    Finding& finding, Inquiry& inquiry) {
  const auto check = [&](const char* path, const model::Symbol& reported,
                         const model::Symbol& derived, const char* evidence) {
    const verify::Field field{path, reported.str(), derived.str()};
    inquiry.Compared(field);
    if (reported == derived) return;
    verify::AddField(finding, field);
    finding.evidence.push_back(fmt::format("{} {}", evidence, derived.view()));
  };
  check("status.updateRevision", said.update_revision, actual.update_revision,
        "its template is that of the ControllerRevision");
  check("status.currentRevision", said.current_revision, actual.current_revision,
        "every pod is ready and of the revision");
}

// Walks the ordinals as the controller does, to the first at which it should act.
void CheckMembers(const StatefulSet& set, std::span<const status::Share> pods, Inquiry& inquiry) {
  std::unordered_map<std::string_view, const status::Share*> members;
  for (const status::Share& share : pods) {
    if (share.pod->meta.deleting()) return;
    if (share.in(status::kTotal)) members.emplace(share.pod->meta.name.view(), &share);
  }
  const auto has = static_cast<int32_t>(members.size());
  for (int64_t at = 0; at < set.replicas; ++at) {
    const std::string name = fmt::format("{}-{}", set.meta.name.view(), set.first_ordinal + at);
    const auto member = members.find(name);
    if (member == members.end()) {
      // Another's pod has the name. Its end is not among the edges.
      if (inquiry.cluster().Find<model::Pod>(set.meta.ns, model::Symbol(name)) != nullptr)
        return inquiry.WakeSoon();
      return CheckPodCount({set.meta, pods}, std::min(has, set.replicas - 1), set.replicas, inquiry,
                           fmt::format("pod/{} is next, and has none to wait for", name));
    }
    const status::Share& share = *member->second;
    if (share.pod->terminal()) return ReportEndedPod({set.meta, pods}, *share.pod, inquiry);
    if (!set.parallel && !share.in(status::kAvailable)) return;
  }
  const bool all_available = std::ranges::all_of(
      members, [](const auto& member) { return member.second->in(status::kAvailable); });
  if (set.parallel || all_available) CheckPodCount({set.meta, pods}, has, set.replicas, inquiry);
}

}  // namespace

void JudgeStatefulSet(const StatefulSet& set, Inquiry& inquiry) {
  const auto& recount = Derived<RecountStatefulSet>(set, inquiry.facts());
  const bool short_of_pods = recount.status.replicas < set.replicas;
  std::optional<verify::Cause> refusal = FindLingeringMember(recount.pods, inquiry);
  if (!refusal && short_of_pods) refusal = verify::FindCreateRefusal(set.meta, inquiry.context());
  const bool observed = verify::CheckObserved(set.meta, set.observed_generation, inquiry, refusal);
  const verify::Headcount headcount{model::Pod::kKind, recount.status.replicas, set.status.replicas,
                                    set.replicas, recount.pods.empty()};
  if (!verify::HasChildren(headcount, inquiry)) return;
  inquiry.WakeAt(recount.changes_at);

  const auto retally = [&](const status::Facts& facts) {
    return TallyStatefulSet(set.status, Derived<RecountStatefulSet>(set, facts).status, observed,
                            facts.minor);
  };
  const verify::Tallies miscounts = verify::FindMiscounts(retally, inquiry);
  Finding finding =
      verify::DescribeMiscounts(rule::kStatefulSetStatusWrong, miscounts, recount.pods, inquiry);
  if (observed && recount.status.ready <= set.status.ready) {
    CheckRevisions(set.status, recount.status, finding, inquiry);
  }
  if (finding.fields.empty()) {
    if (observed && recount.status.replicas == set.status.replicas &&
        recount.status.ready == set.status.ready)
      CheckMembers(set, recount.pods, inquiry);
    return verify::DoubtAvailability(rule::kStatefulSetStatusWrong, recount.changes_at, inquiry,
                                     retally);
  }
  finding.cause = refusal;
  if (short_of_pods && !refusal && verify::GivesUpOnRefusal(inquiry.context())) {
    finding.evidence.push_back(
        fmt::format("it has {} of {} pods", recount.status.replicas, set.replicas));
    finding.advice =
        "If a quota or a webhook refuses its next pod, this release gives up before it "
        "writes the status. Lift the refusal first; then nudge it.";
  }
  const verify::Tallies dated_by = miscounts.empty() ? verify::Tallies{verify::Tally{}} : miscounts;
  inquiry.Report(std::move(finding),
                 verify::DateMiscounts(dated_by, recount.pods, set.meta, headcount, inquiry));
}

}  // namespace truestatus::kinds
