#include "live/verdicts.h"

#include <algorithm>
#include <utility>

#include "model/descriptor.h"
#include "verify/chain.h"
#include "verify/context.h"

namespace truestatus::live {
namespace {

constexpr Seconds kEndlessGrace = std::chrono::years(100);
constexpr size_t kLeastTouchedLimit = 10000;

bool IsPlainlyOk(const verify::UnitResult& result) {
  return !result.changes_at && std::ranges::all_of(result.objects, [](const auto& object) {
    return object.verdict == verify::Verdict::kOk && object.ignored == 0 && object.gaps.empty();
  });
}

void Doubt(verify::Judgement& judgement) {
  const auto doubt = [](verify::Verdict& verdict) {
    verdict = std::min(verdict, verify::Verdict::kSuspect);
  };
  doubt(judgement.verdict);
  for (verify::Finding& finding : judgement.findings) doubt(finding.verdict);
}

}  // namespace

Verdicts::Verdicts(const model::Cluster& cluster, std::string ns, verify::Options options,
                   OnContradiction on_contradiction)
    : cluster_(cluster),
      scope_{.ns = std::move(ns)},
      options_(std::move(options)),
      endless_grace_(options_),
      on_contradiction_(std::move(on_contradiction)) {
  endless_grace_.grace = kEndlessGrace;
  endless_grace_.watched = true;
}

void Verdicts::Before(const model::ObjectKey& key, const model::Object* next) {
  const bool concerns_others = next == nullptr || verify::ConcernsOthers(cluster_, *next);
  if (concerns_others) TouchAllRestingOn(key);
  may_reach_more_ = concerns_others && (next == nullptr || !verify::KeepsItsEdges(cluster_, *next));
}

void Verdicts::After(const model::ObjectKey& key) {
  ++changes_;
  if (may_reach_more_) {
    TouchAllRestingOn(key);
  } else {
    Touch(verify::UnitOf(cluster_, key));
  }
  if (model::DescriptorOf(key.kind).can_contradict_itself) TestForContradiction(key);
}

void Verdicts::CoverageChanged(model::Kind /*kind*/) { all_touched_ = true; }

void Verdicts::Judge(Time now) {
  const std::vector<model::ObjectKey> due = TakeDue(now);
  options_.now = endless_grace_.now = now;
  const verify::Judge judge(cluster_, options_, &sightings_);
  for (const model::ObjectKey& unit : due) {
    Forget(unit);
    Keep(unit, judge(unit));
  }
  options_.watched = true;
  controller_manager_stopped_ = judge.context().controller_manager_stopped;
  pods_ = scope_.ns.empty() ? cluster_.Count(model::Pod::kKind)
                            : cluster_.In<model::Pod>(model::Symbol(scope_.ns)).size();
  units_judged_ += std::ssize(due);
}

Units Verdicts::Wrong() const {
  Units wrong;
  if (controller_manager_stopped_) wrong.insert(verify::ControllerManagerLease());
  for (const auto& [unit, objects] : troubled_) {
    if (std::ranges::count(objects, verify::Verdict::kWrong, &verify::Judgement::verdict) > 0) {
      wrong.insert(unit);
    }
  }
  return wrong;
}

verify::Report Verdicts::MakeReport(const UnitTest& confirmed) const {
  verify::ReportBuilder builder;
  for (const auto& [outcomes, count] : tally_) {
    for (const Outcome& outcome : outcomes) {
      const bool counted =
          outcome.ignored > 0 || (!outcome.gaps.empty() && outcome.gaps.front().count > 0);
      const size_t plain = counted ? 0 : count - 1;
      builder.AddPlain(outcome.verdict, plain);
      for (size_t added = plain; added < count; ++added) {
        builder.Add({.verdict = outcome.verdict, .ignored = outcome.ignored, .gaps = outcome.gaps});
      }
    }
  }
  builder.AddPlain(verify::Verdict::kOk, pods_ - pod_units_);
  for (const auto& [unit, judgements] : troubled_) {
    const bool certain = confirmed(unit);
    for (verify::Judgement judgement : judgements) {
      if (!certain) Doubt(judgement);
      builder.Add(std::move(judgement));
    }
  }
  verify::Report report = std::move(builder).Finish(cluster_, options_);
  if (!confirmed(verify::ControllerManagerLease())) {
    std::erase_if(report.incidents, [](const verify::Incident& incident) {
      return incident.findings.empty() &&
             incident.cause == Name(verify::CauseKind::kControllerManagerStopped);
    });
  }
  return report;
}

void Verdicts::Touch(const model::ObjectKey& unit) {
  if (all_touched_ || !scope_.Picks(unit.kind, {.ns = unit.ns})) return;
  touched_.insert(unit);
  // While nothing is judged, the names of short-lived objects would pile up without end.
  if (touched_.size() > units_.size() + pods_ + kLeastTouchedLimit) all_touched_ = true;
}

void Verdicts::TouchAllRestingOn(const model::ObjectKey& key) {
  if (all_touched_) return;
  for (const model::ObjectKey& unit : verify::UnitsRestingOn(cluster_, key)) Touch(unit);
}

// Only a contradiction is wrong whatever the grace.
void Verdicts::TestForContradiction(const model::ObjectKey& key) {
  if (!scope_.Picks(key.kind, {.ns = key.ns})) return;
  for (const verify::Judgement& object : verify::Judge(cluster_, endless_grace_)(key).objects) {
    const auto found =
        std::ranges::find(object.findings, verify::Verdict::kWrong, &verify::Finding::verdict);
    if (found == object.findings.end()) continue;
    if (contradicting_.insert(key).second) on_contradiction_(*found);
    return;
  }
  contradicting_.erase(key);
}

std::vector<model::ObjectKey> Verdicts::TakeDue(Time now) {
  // A timer says nothing of an earlier time.
  if (std::exchange(all_touched_, false) || now < options_.now) {
    touched_ = {};
    std::vector<model::ObjectKey> all = verify::UnitsIn(cluster_, scope_);
    if (units_.empty()) return all;
    touched_.insert(all.begin(), all.end());
    for (const auto& [key, unit] : units_) touched_.insert(key);
  }
  for (auto timer = timers_.begin(); timer != timers_.end() && timer->first <= now; ++timer) {
    touched_.insert(timer->second.begin(), timer->second.end());
  }
  // A finding tells its age, its cause and whom it affects, and any change can alter those.
  for (const auto& [key, judgements] : troubled_) touched_.insert(key);
  const auto due = std::exchange(touched_, {});
  return {due.begin(), due.end()};
}

void Verdicts::Forget(const model::ObjectKey& key) {
  const auto unit = units_.find(key);
  if (unit == units_.end()) return;
  if (--unit->second.outcomes->second == 0) tally_.erase(unit->second.outcomes);
  if (const auto timer = timers_.find(unit->second.wakes_at); timer != timers_.end()) {
    timer->second.erase(key);
    if (timer->second.empty()) timers_.erase(timer);
  }
  pod_units_ -= key.kind == model::Pod::kKind ? 1 : 0;
  units_.erase(unit);
  troubled_.erase(key);
}

void Verdicts::Keep(const model::ObjectKey& key, verify::UnitResult result) {
  const bool is_pod = key.kind == model::Pod::kKind;
  if ((is_pod || result.objects.empty()) && IsPlainlyOk(result)) return;
  pod_units_ += is_pod ? 1 : 0;
  std::vector<Outcome> outcomes;
  for (verify::Judgement& object : result.objects) {
    if (object.findings.empty()) {
      outcomes.push_back({object.verdict, object.ignored, std::move(object.gaps)});
    } else {
      troubled_[key].push_back(std::move(object));
    }
  }
  std::ranges::sort(outcomes);
  Unit& unit = units_[key] = {tally_.try_emplace(std::move(outcomes)).first};
  ++unit.outcomes->second;
  if (result.changes_at) {
    unit.wakes_at = *result.changes_at;
    timers_[unit.wakes_at].insert(key);
  }
}

}  // namespace truestatus::live
