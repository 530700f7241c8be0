#include "verify/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "verify/causes.h"
#include "verify/chain.h"

namespace truestatus::verify {
namespace {

bool ComesFirst(const Finding& one, const Finding& other) {
  if (one.verdict != other.verdict) return one.verdict > other.verdict;
  if (one.object.key != other.object.key) return one.object.key < other.object.key;
  return one.rule < other.rule;
}

std::vector<Incident> GroupByCause(const std::vector<Finding>& findings) {
  std::map<std::tuple<std::string_view, std::string, std::string_view>, Incident> by_cause;
  for (size_t at = 0; at < findings.size(); ++at) {
    const Finding& finding = findings[at];
    if (finding.verdict != Verdict::kWrong) continue;
    Incident* incident = nullptr;
    if (const std::optional<Cause>& cause = finding.cause) {
      // A quota or an admission rule is one namespace's affair.
      const bool local = cause->kind >= CauseKind::kQuota;
      const std::string_view ns = local ? finding.object.key.ns.view() : "";
      const Incident first{std::string(Name(cause->kind)), finding.blame, cause->summary,
                           cause->remedy};
      incident =
          &by_cause.try_emplace({Name(cause->kind), cause->instance, ns}, first).first->second;
    } else if (!IsControllersFault(finding) && !finding.blame.instance.empty()) {
      incident = &by_cause[{kKubelet, finding.blame.instance, ""}];
      const std::string& node = finding.blame.instance;
      *incident = {std::string(kKubelet), finding.blame,
                   fmt::format("the kubelet on {} leaves several pods wrong", node),
                   fmt::format("If a nudge does not help, restart the kubelet on {}.", node),
                   std::move(incident->findings)};
    }
    if (incident != nullptr) incident->findings.push_back(at);
  }
  std::vector<Incident> incidents;
  for (auto& [cause, incident] : by_cause) {
    if (incident.cause != kKubelet || incident.findings.size() > 1) {
      incidents.push_back(std::move(incident));
    }
  }
  return incidents;
}

}  // namespace

void ReportBuilder::Add(Judgement judgement) {
  report_.ignored += judgement.ignored;
  // An object is not ok because its finding was ignored.
  if (judgement.ignored == 0 || judgement.verdict != Verdict::kOk) AddPlain(judgement.verdict, 1);
  gaps_.insert(judgement.gaps.begin(), judgement.gaps.end());
  std::ranges::move(judgement.findings, std::back_inserter(report_.findings));
}

void ReportBuilder::AddPlain(Verdict verdict, size_t count) {
  report_.verdicts[static_cast<size_t>(verdict)] += count;
}

Report ReportBuilder::Finish(const model::Cluster& cluster, const Options& options) && {
  report_.now = options.now;
  report_.now_source = options.now_source;
  for (const model::KindInfo& info : model::AllKinds()) {
    if (const size_t count = cluster.Count(info.kind); count > 0) report_.read[info.kind] = count;
  }
  std::ranges::sort(report_.findings, ComesFirst);
  report_.incidents = GroupByCause(report_.findings);
  for (model::Gap& failure : cluster.coverage.Failures()) gaps_.insert(std::move(failure));
  report_.gaps.assign(gaps_.begin(), gaps_.end());
  report_.stale_caches = cluster.stale_caches;

  const bool already_said = std::ranges::any_of(report_.incidents, [](const Incident& incident) {
    return incident.cause == Name(CauseKind::kControllerManagerStopped);
  });
  if (const model::Lease* stopped = StoppedControllerManager(cluster, options);
      stopped != nullptr && !already_said) {
    report_.notes.push_back(DescribeStopped(*stopped, options.now) +
                            ", so no workload's status will follow a change");
  }
  return std::move(report_);
}

Report JudgeAll(const model::Cluster& cluster, const Scope& scope, const Options& options,
                Sightings* sightings) {
  const Judge judge(cluster, options, sightings);
  ReportBuilder builder;
  ForEachUnitIn(cluster, scope, [&](const model::ObjectKey& unit) {
    for (Judgement& judgement : judge(unit).objects) builder.Add(std::move(judgement));
  });
  return std::move(builder).Finish(cluster, options);
}

}  // namespace truestatus::verify
