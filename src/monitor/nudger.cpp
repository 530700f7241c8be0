#include "monitor/nudger.h"

#include <algorithm>
#include <array>
#include <utility>

#include "repair/plan.h"
#include "verify/chain.h"

namespace truestatus::monitor {
namespace {

constexpr Seconds kTimeToJudgeAgain{2};

}  // namespace

std::string_view Name(RepairOutcome outcome) {
  constexpr std::array<std::string_view, kRepairOutcomeCount> kNames{
      "nudged", "repaired", "ineffective", "blocked", "limited", "conflict", "failed"};
  return kNames[static_cast<size_t>(outcome)];
}

Nudger::Nudger(size_t most_per_hour, OnOutcome on_outcome)
    : hourly_(most_per_hour, std::chrono::hours(1)), on_outcome_(std::move(on_outcome)) {}

std::vector<Nudge> Nudger::Update(const verify::Report& report, const model::Cluster& cluster,
                                  const FindingTest& cause_known) {
  std::vector<const verify::Finding*> wrong;
  for (const verify::Finding& finding : report.findings) {
    if (const auto known = cases_.find(finding.object.key); known != cases_.end()) {
      known->second.last_disagreed = report.now;
    }
    if (finding.verdict == verify::Verdict::kWrong && (finding.cause || cause_known(finding))) {
      wrong.push_back(&finding);
    }
  }
  std::ranges::stable_sort(wrong, {}, [](const verify::Finding* finding) {
    return verify::HopOf(finding->object.key.kind);
  });
  std::vector<Nudge> nudges;
  for (const verify::Finding* finding : wrong) Advance(*finding, cluster, report.now, nudges);
  CloseCases(cluster, report.now);
  return nudges;
}

void Nudger::Wrote(const model::ObjectKey& object, RepairOutcome outcome, Time now) {
  on_outcome_(outcome, object);
  const auto known = cases_.find(object);
  if (known == cases_.end()) return;
  Case& one = known->second;
  if (outcome == RepairOutcome::kFailed) BackOff(one, now);
  if (outcome == RepairOutcome::kConflict && one.steps_made > 0) {
    --one.steps_made;
    one.next_step_at = now + kTimeToJudgeAgain;
  }
}

void Nudger::Advance(const verify::Finding& finding, const model::Cluster& cluster, Time now,
                     std::vector<Nudge>& nudges) {
  const model::ObjectKey& key = finding.object.key;
  const bool blocked = finding.cause && finding.cause->blocks_nudge();
  std::vector<repair::Step> steps = repair::NudgesFor(finding, cluster);
  if (steps.empty() && !blocked) return;

  Case& one = cases_[key];
  if (one.uid != finding.object.uid) one = {finding.object.uid};
  one.last_disagreed = now;
  if (blocked) return Hold(one, RepairOutcome::kBlocked, key);
  if (now < one.next_step_at) return;
  if (one.steps_made >= steps.size()) {
    on_outcome_(RepairOutcome::kIneffective, key);
    return BackOff(one, now);
  }

  // One write to a Service serves its Endpoints and all of its slices.
  repair::Step& step = steps[one.steps_made];
  if (std::ranges::none_of(nudges,
                           [&](const Nudge& made) { return made.step.SameWriteAs(step); })) {
    if (!hourly_.Allows(now)) return Hold(one, RepairOutcome::kLimited, key);
    if (!pace_.Spend(now)) return;
    hourly_.Spend(now);
    nudges.push_back({std::move(step), finding});
  }
  one.held_by.reset();
  ++one.steps_made;
  one.next_step_at = now + kTimeToWork;
}

void Nudger::Hold(Case& held, RepairOutcome why, const model::ObjectKey& object) {
  if (std::exchange(held.held_by, why) != why) on_outcome_(why, object);
}

void Nudger::CloseCases(const model::Cluster& cluster, Time now) {
  for (auto entry = cases_.begin(); entry != cases_.end();) {
    auto& [key, one] = *entry;
    const Seconds right_for = now - one.last_disagreed;
    const bool exists = cluster.FindMeta(key) != nullptr;
    if (right_for >= kTimeToStayRight) {
      one.held_by.reset();
      if (one.steps_made > 0 && exists) {
        on_outcome_(RepairOutcome::kRepaired, key);
        // Should it keep going wrong, it is not nudged ever faster.
        BackOff(one, now);
      }
    }
    const bool over = right_for >= (exists ? kLongestBackOff : kTimeToStayRight);
    entry = over ? cases_.erase(entry) : std::next(entry);
  }
}

void Nudger::BackOff(Case& one, Time now) {
  one.steps_made = 0;
  one.next_step_at = now + one.back_off;
  one.back_off = std::min(one.back_off * 2, kLongestBackOff);
}

}  // namespace truestatus::monitor
