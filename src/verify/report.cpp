#include "verify/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include "base/text.h"
#include "status/node.h"
#include "verify/causes.h"
#include "verify/chain.h"
#include "verify/kubelet_advice.h"
#include "verify/rules.h"

namespace truestatus::verify {
namespace {

bool ComesFirst(const Finding& one, const Finding& other) {
  if (one.verdict != other.verdict) return one.verdict > other.verdict;
  if (one.object.key != other.object.key) return one.object.key < other.object.key;
  return one.rule < other.rule;
}

// What tells one incident from another: its cause, the instance of that, and a namespace.
using IncidentKey = std::tuple<std::string, std::string, std::string>;

constexpr std::string_view kDeadNode = "dead-node";

Incident IncidentOf(const Cause& cause, const Blame& blame) {
  return {std::string(Name(cause.kind)), blame, cause.summary, cause.remedy};
}

std::optional<std::pair<IncidentKey, Incident>> IncidentBehind(const Finding& finding,
                                                               const model::Cluster& cluster) {
  const model::ObjectKey& key = finding.object.key;
  if (const std::optional<Cause>& cause = finding.cause) {
    // A quota or an admission rule is one namespace's affair.
    const bool local = cause->kind >= CauseKind::kQuota;
    return {{{std::string(Name(cause->kind)), cause->instance, local ? key.ns.str() : ""},
             IncidentOf(*cause, finding.blame)}};
  }
  if (const auto* pod = cluster.Find<model::Pod>(key.ns, key.name);
      pod != nullptr && finding.rule == rule::kPodReadyOnDeadNode) {
    return {{{std::string(kDeadNode), pod->node.str(), ""},
             {std::string(kDeadNode), finding.blame,
              fmt::format("{} is not Ready, and its pods are left Ready", pod->node.view()),
              fmt::format("Bring {} back, or drain it. A nudge does nothing here. Never "
                          "force-delete its pods: they may still be writing.",
                          pod->node.view())}}};
  }
  const std::string& node = finding.blame.instance;
  if (IsControllersFault(finding) || node.empty()) return std::nullopt;
  return {{{std::string(kKubelet), node, ""},
           {std::string(kKubelet), finding.blame,
            fmt::format("the kubelet on {} leaves several pods wrong", node),
            fmt::format("If a nudge does not help, restart the kubelet on {}.{}", node,
                        RestartKubeletCaveat(cluster, model::Symbol(node)))}}};
}

std::vector<Incident> GroupByCause(const std::vector<Finding>& findings, const Context& context) {
  std::map<IncidentKey, Incident> by_cause;
  for (const auto& [cause, blame] : FindOutages(context)) {
    by_cause[{std::string(Name(cause.kind)), cause.instance, ""}] = IncidentOf(cause, blame);
  }
  for (size_t at = 0; at < findings.size(); ++at) {
    if (findings[at].verdict != Verdict::kWrong) continue;
    if (auto behind = IncidentBehind(findings[at], context.cluster)) {
      by_cause.insert(*std::move(behind)).first->second.findings.push_back(at);
    }
  }
  std::vector<Incident> incidents;
  for (auto& [cause, incident] : by_cause) {
    const bool of_one_node = incident.cause == kKubelet || incident.cause == kDeadNode;
    if (!of_one_node || incident.findings.size() > 1) incidents.push_back(std::move(incident));
  }
  return incidents;
}

}  // namespace

const Incident* Report::Find(CauseKind cause) const {
  const auto found = std::ranges::find(incidents, Name(cause), &Incident::cause);
  return found == incidents.end() ? nullptr : &*found;
}

bool Report::failed() const {
  return count(Verdict::kWrong) > 0 || !stale_caches.empty() ||
         Find(CauseKind::kControllerManagerStopped) != nullptr;
}

void ReportBuilder::Add(Judgement judgement) {
  report_.ignored += judgement.ignored;
  // An object is not ok because its finding was ignored.
  if (judgement.ignored == 0 || judgement.verdict != Verdict::kOk) AddPlain(judgement.verdict, 1);
  for (model::Gap& gap : judgement.gaps) AddGap(std::move(gap));
  std::ranges::move(judgement.findings, std::back_inserter(report_.findings));
}

void ReportBuilder::AddPlain(Verdict verdict, size_t count) {
  report_.verdicts[static_cast<size_t>(verdict)] += count;
}

void ReportBuilder::AddGap(model::Gap gap) {
  gaps_[{gap.kind, gap.ns, gap.reason, gap.detail}] += gap.count;
}

Report ReportBuilder::Finish(const model::Cluster& cluster, const Options& options) && {
  report_.now = options.now;
  report_.now_source = options.now_source;
  for (const model::Kind kind : model::AllKinds()) {
    if (const size_t count = cluster.Count(kind); count > 0) report_.read[kind] = count;
  }
  std::ranges::sort(report_.findings, ComesFirst);
  Options undated = options;
  undated.watched = true;  // Spares a pass over all objects.
  const Context context(cluster, undated);
  report_.incidents = GroupByCause(report_.findings, context);
  report_.read_controller_manager = context.controller_manager != nullptr;
  for (model::Gap& failure : cluster.coverage.Failures()) AddGap(std::move(failure));
  for (const auto& [gap, count] : gaps_) {
    if (optional_gaps_ || !model::IsOptional(gap)) report_.gaps.emplace_back(gap).count = count;
  }
  report_.stale_caches = cluster.stale_caches;

  return std::move(report_);
}

Report JudgeAll(const model::Cluster& cluster, const Scope& scope, const Options& options,
                Sightings* sightings) {
  const Judge judge(cluster, options, sightings);
  ReportBuilder builder;
  const bool live = options.now_source == NowSource::kServer;
  ForEachUnitIn(cluster, scope, [&](const model::ObjectKey& unit) {
    // A live run reads such an owner for its own ends. Nobody asked about it, so it is only named.
    const bool unasked = live && unit.kind->custom && !unit.kind->counted && scope.targets.empty();
    for (Judgement& judgement : judge(unit).objects) {
      if (unasked && judgement.verdict == Verdict::kUnknown) {
        builder.AddGap(judgement.gaps.front());
      } else {
        builder.Add(std::move(judgement));
      }
    }
  });
  for (const model::UnjudgedObject& object : scope.unjudged) {
    builder.Add(
        {.verdict = Verdict::kUnknown, .gaps = {{object.kind, object.ns, "not-judged", "", 1}}});
  }
  for (const Target& target : scope.targets) {
    const std::string& ns = target.ns.empty() ? scope.ns : target.ns;
    if (!target.kind->optional) continue;
    builder.KeepOptionalGaps();
    if (cluster.coverage.Of(target.kind, ns) == model::Extent::kAbsent) {
      builder.AddGap(cluster.coverage.GapIn(target.kind, ns));
      builder.AddPlain(Verdict::kUnknown, target.name.empty() ? 0 : 1);
    }
  }
  const auto unheard = std::ranges::count_if(cluster.All<model::Node>(), [&](const auto* node) {
    return scope.Picks(model::Node::kKind, node->meta) &&
           status::LeaseOf(*node, cluster) == nullptr;
  });
  if (unheard > 0 && !live) {
    builder.AddGap(
        {"Lease", std::string(model::kNodeLeaseNamespace), "not-listed",
         fmt::format("for {}, whose Ready is taken at its word", Count(unheard, "Node"))});
  }
  return std::move(builder).Finish(cluster, options);
}

}  // namespace truestatus::verify
