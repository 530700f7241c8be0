#include "monitor/nudger.h"

#include <algorithm>
#include <unordered_set>

#include "kube/backoff.h"
#include "repair/plan.h"
#include "verify/chain.h"

namespace truestatus::monitor {
namespace {

using repair::Move;
using repair::Standing;

constexpr Seconds kTimeToJudgeAgain{2};
// An object that keeps going wrong is not nudged ever faster.
constexpr kube::Backoff kBetweenRepairs{Seconds{30}, Seconds{3600}};

}  // namespace

std::vector<Nudge> Nudger::Update(const verify::Report& report, const model::Cluster& cluster,
                                  const FindingTest& cause_known) {
  const Time now = report.now;
  std::unordered_set<model::ObjectKey> disagreeing;
  std::vector<const verify::Finding*> wrong;
  for (const verify::Finding& finding : report.findings) {
    disagreeing.insert(finding.object.key);
    if (finding.verdict == verify::Verdict::kWrong && (finding.cause || cause_known(finding))) {
      wrong.push_back(&finding);
    }
  }
  std::ranges::stable_sort(wrong, {}, [](const verify::Finding* finding) {
    return verify::HopOf(finding->object.key.kind);
  });
  std::vector<Nudge> nudges;
  std::unordered_set<model::ObjectKey> advanced;
  for (const verify::Finding* finding : wrong) {
    const auto& [key, uid] = finding->object;
    const bool blocked = finding->cause && finding->cause->blocks_nudge();
    const std::vector<repair::Step> steps = repair::NudgesFor(*finding, cluster);
    if ((steps.empty() && !blocked) || !advanced.insert(key).second) continue;
    Case& one = cases_[key];
    if (one.uid != uid) one = {uid};
    if (Advance(key, one, now,
                {.standing = Standing::kWrong, .blocked = blocked, .steps = steps})) {
      Send(one, {steps[one.state.made], *finding}, now, nudges);
    }
  }
  std::erase_if(cases_, [&](const auto& entry) {
    const auto& [key, one] = entry;
    return !disagreeing.contains(key) &&
           (cluster.FindMeta(key) == nullptr || now - one.disagreed >= kBetweenRepairs.longest);
  });
  for (auto& [key, one] : cases_) {
    const Standing standing = disagreeing.contains(key) ? Standing::kInDoubt : Standing::kRight;
    if (!advanced.contains(key)) Advance(key, one, now, {.standing = standing});
  }
  return nudges;
}

void Nudger::Wrote(const Nudge& nudge, repair::Fate fate, Time now) {
  const bool conflict = fate == repair::Fate::kConflict;
  const bool failed = !conflict && fate != repair::Fate::kWritten;
  const RepairOutcome unless_failed = conflict ? RepairOutcome::kConflict : RepairOutcome::kNudged;
  on_outcome_(failed ? RepairOutcome::kFailed : unless_failed, nudge.finding.object.key);
  for (auto& [key, one] : cases_) {
    if (!one.sent || !one.sent->SameWriteAs(nudge.step)) continue;
    one.sent.reset();
    one.state = repair::AfterWrite(one.state, nudge.step, fate, {}, now.time_since_epoch());
    one.not_before = now + kTimeToJudgeAgain;
    if (failed) BackOff(one, now);
  }
}

bool Nudger::Advance(const model::ObjectKey& key, Case& one, Time now, repair::Observation seen) {
  if (seen.standing != Standing::kRight) one.disagreed = now;
  if (one.sent) return false;
  seen.now = now.time_since_epoch();
  seen.grace = grace_;
  const auto [state, move] = repair::Advance(one.state, seen);
  one.state = state;
  if (move == Move::kWrite || move == Move::kWait) {
    return move == Move::kWrite && now >= one.not_before;
  }
  if (move == Move::kBlocked) {
    Hold(one, RepairOutcome::kBlocked, key);
  } else if (state.made == 0 && move != Move::kContended) {
    one.state = {};
    one.held_by.reset();
  } else {
    on_outcome_(move == Move::kRepaired ? RepairOutcome::kRepaired : RepairOutcome::kIneffective,
                key);
    BackOff(one, now);
  }
  return false;
}

void Nudger::Send(Case& one, const Nudge& nudge, Time now, std::vector<Nudge>& nudges) {
  // One write to a Service serves its Endpoints and all of its slices.
  const auto same = [&](const Nudge& made) { return made.step.SameWriteAs(nudge.step); };
  if (std::ranges::none_of(nudges, same)) {
    if (!hourly_.Allows(now)) return Hold(one, RepairOutcome::kLimited, nudge.finding.object.key);
    if (!each_second_.Spend(now)) return;
    hourly_.Spend(now);
    nudges.push_back(nudge);
  }
  one.held_by.reset();
  one.sent = nudge.step;
}

void Nudger::Hold(Case& held, RepairOutcome why, const model::ObjectKey& object) {
  if (std::exchange(held.held_by, why) != why) on_outcome_(why, object);
}

void Nudger::BackOff(Case& one, Time now) {
  one.state = {};
  one.not_before = now + std::chrono::ceil<Seconds>(kBetweenRepairs.After(one.rounds++));
}

}  // namespace truestatus::monitor
