#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "status/counting.h"
#include "verify/rules.h"
#include "verify/tally.h"
#include "verify/units.h"

namespace truestatus::verify {

void JudgeAutoscaler(const model::HorizontalPodAutoscaler& autoscaler, Inquiry& inquiry) {
  // It reads its target once in each pass, and the next pass reports what this one did.
  constexpr Seconds kTwoPasses{30};
  const std::optional<model::Kind> kind = autoscaler.target.known_kind();
  if (!kind) {
    return inquiry.CannotTell({"HorizontalPodAutoscaler", autoscaler.meta.ns.str(), "foreign",
                               "scales a " + autoscaler.target.kind.str()});
  }
  // While it cannot scale it says so, and keeps no count.
  const model::Condition& able = model::FindCondition(autoscaler.conditions, "AbleToScale");
  if (able.status == model::Truth::kFalse) return;
  const model::ObjectKey target{*kind, autoscaler.meta.ns, autoscaler.target.name};
  const std::optional<int32_t> replicas = status::ScaleOf(target, inquiry.cluster());
  if (!replicas) return inquiry.CannotTellWithout(*kind);

  const Tally tally{"status.currentReplicas", autoscaler.current_replicas, *replicas};
  inquiry.Compared(tally.AsField());
  if (tally.reported == tally.actual) return;
  const model::Stamp next_report = autoscaler.last_scaled.After(kTwoPasses);
  inquiry.WakeAt(next_report);
  if (autoscaler.desired_replicas == *replicas && next_report > inquiry.now()) return;
  const model::Meta& scaled = *inquiry.cluster().FindMeta(target);
  // New metrics rewrite the autoscaler all the time, so its own last write dates nothing.
  const model::Stamp since =
      std::max({autoscaler.meta.created, autoscaler.meta.spec_written, autoscaler.last_scaled,
                able.since, scaled.spec_written ? scaled.spec_written : inquiry.LastWrite(scaled)});
  Finding finding = DescribeMiscounts(rule::kHpaCountStale, {tally}, {}, inquiry);
  finding.blame = {"horizontal-pod-autoscaler"};
  finding.evidence = {fmt::format("{} asks for {}", target.str(), Count(*replicas, "replica"))};
  finding.advice =
      "The autoscaler polls, so no nudge helps. Check that the controller manager "
      "runs, and that nothing else keeps setting the target's replicas.";
  inquiry.Allege(std::move(finding), {since, static_cast<bool>(scaled.spec_written), kTwoPasses});
}

}  // namespace truestatus::verify
