#include "kinds/inaction.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "kinds/describe.h"
#include "status/refusal.h"
#include "verify/rules.h"
#include "verify/tally.h"

namespace truestatus::kinds {
namespace {

// After 25 Events about an object, a controller may post one in five minutes. Its retries double
// their pauses, so the first refusal can stay unseen for this long.
constexpr Seconds kLongestUnreportedFailure{660};

bool HasFailedLately(const model::Meta& owner, bool deletes, const Inquiry& inquiry) {
  constexpr std::array<std::string_view, 3> kToCreate{"FailedCreate", "UnknownTimeZone",
                                                      "UnparseableSchedule"};
  constexpr std::array<std::string_view, 3> kToDelete{"FailedDelete", "FailedDaemonPod",
                                                      "FailedGet"};
  const auto excuses = [&](const model::Event* warning) {
    const std::string_view reason = warning->reason.view();
    return (std::ranges::count(kToCreate, reason) > 0 ||
            (deletes && std::ranges::count(kToDelete, reason) > 0)) &&
           status::QuietAfterFailure(*warning) > inquiry.now();
  };
  const auto refusal = status::FindCreateRefusal(owner, {}, inquiry.facts());
  return (refusal && refusal->outdated.empty()) ||
         std::ranges::any_of(inquiry.cluster().WarningsAbout(owner), excuses);
}

// Its deletion begins with its pods, and the controllers say nothing when their new ones are
// refused.
bool MayBeEnding(const model::Symbol& ns, const model::Cluster& cluster) {
  return cluster.Find<model::Namespace>({}, ns) == nullptr &&
         std::ranges::none_of(cluster.In<model::Pod>(ns), &model::Pod::active);
}

void ReportStaffing(const Staffing& staffing, Finding finding, Inquiry& inquiry) {
  // A controller that has just made or deleted a pod is at work, however long it stays short.
  model::Stamp acted;
  for (const status::Share& share : staffing.pods) {
    acted = std::max({acted, share.pod->meta.created, share.pod->meta.deleted});
  }
  const model::Stamp idle = std::max(acted.After(inquiry.context().options.grace), staffing.due);
  if (idle > inquiry.now()) return inquiry.WakeAt(idle);
  // The status has counted the pod that went, so its write dates that, if managedFields show it.
  const verify::Dating dating{
      std::max({inquiry.LastWrite(staffing.owner), verify::LastChangeAmong(staffing.pods, inquiry),
                staffing.due}),
      staffing.owner.spec_written || finding.rule == verify::rule::kEndedPodNotReplaced};
  const bool deletes = finding.rule != verify::rule::kPodsNotCreated;
  ReportInaction(staffing.owner, {std::move(finding), dating, staffing.fails_quietly, deletes},
                 inquiry);
}

}  // namespace

void ReportInaction(const model::Meta& owner, Inaction inaction, Inquiry& inquiry) {
  auto& [finding, dating, fails_quietly, deletes] = inaction;
  const model::Cluster& cluster = inquiry.cluster();
  const auto* ns = cluster.Find<model::Namespace>({}, owner.ns);
  if (owner.deleting() || (ns != nullptr && ns->meta.deleting())) return;
  if (HasFailedLately(owner, deletes, inquiry)) return inquiry.WakeSoon();
  if (!fails_quietly) {
    finding.evidence.emplace_back("it has no ReplicaFailure condition, so nothing is refused");
  } else if (inquiry.facts().Lists(model::Event::kKind, owner.ns)) {
    finding.evidence.emplace_back("no recent Event says that anything was refused");
    dating.resync = kLongestUnreportedFailure;
  } else {
    inquiry.Lacks(model::Event::kKind);
    const bool young = dating.since.After(kLongestUnreportedFailure) > inquiry.now();
    if (young || !status::ExhaustedQuotas(owner.ns, cluster).empty()) return inquiry.WakeSoon();
    finding.evidence.emplace_back("a refusal would show only in Events, which were not read");
    dating.unproven = true;
  }
  if (MayBeEnding(owner.ns, cluster)) {
    finding.evidence.emplace_back("its Namespace was not read, and may be being deleted");
    dating.unproven = true;
  }
  finding.blame = {verify::ControllerOf(inquiry.subject().key.kind)};
  inquiry.Report(std::move(finding), dating);
}

void CheckPodCount(const Staffing& staffing, int32_t has, int32_t wants, Inquiry& inquiry,
                   const std::string& which) {
  if (has == wants) return;
  const bool lacks = has < wants;
  Finding finding{
      .rule = lacks ? verify::rule::kPodsNotCreated : verify::rule::kPodsNotDeleted,
      .summary = lacks ? fmt::format("has {} of {}, and its controller makes no more", has,
                                     Count(wants, "pod"))
                       : fmt::format("has {} and asks for {}, but its controller deletes none",
                                     Count(has, "pod"), wants),
      .fields = {{"pods", int64_t{has}, int64_t{wants}}},
      .advice = lacks ? "Any annotation on it (a nudge, as `truestatus repair` makes) has its "
                        "controller try again. One that waits for a pod that it never saw gives up "
                        "after five minutes, and no nudge helps before then."
                      : "Any annotation on it has its controller try again. That deletes pods, so "
                        "`truestatus repair` leaves it to you."};
  if (!which.empty()) finding.evidence.push_back(which);
  ReportStaffing(staffing, std::move(finding), inquiry);
}

void ReportEndedPod(const Staffing& staffing, const model::Pod& pod, Inquiry& inquiry) {
  const std::string name = pod.meta.name.str();
  ReportStaffing(
      staffing,
      {.rule = verify::rule::kEndedPodNotReplaced,
       .summary = fmt::format("does not replace pod/{}, which has ended", name),
       .fields = {{fmt::format("pods[{}]", name), std::string(model::Name(pod.phase)), "replaced"}},
       .evidence = {"its controller should delete that pod, and makes no other while it is there"},
       .advice = fmt::format("Keep its logs if you need them. Then: kubectl delete pod -n {} {}",
                             ShellWord(pod.meta.ns.view()), ShellWord(name))},
      inquiry);
}

}  // namespace truestatus::kinds
