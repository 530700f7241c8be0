#include "report/json.h"

#include <algorithm>

#include "base/json.h"
#include "repair/output.h"

namespace truestatus::repair {
namespace {

Json TargetJson(const Step& step) {
  return {{"action", Name(step.action)},
          {"object", report::ToJson(step.object)},
          {"resourceVersion", std::to_string(step.resource_version)}};
}

Json StepJson(const Step& step, Time now, const std::optional<report::Origin>& origin) {
  Json json = TargetJson(step);
  json["why"] = step.why;
  json["safety"] = SafetyOf(step);
  if (!origin) return json;
  const kube::Patch patch = PatchOf(step, now);
  json["patch"] = {{"type", Name(patch.type)},
                   {"subresource", patch.subresource},
                   {"body", ParseJson(patch.body).value_or(Json())}};
  json["command"] = KubectlCommand(step, now, origin->flags);
  return json;
}

Json ErrorJson(const Error& error) {
  return {{"what", error.what}, {"cause", error.cause}, {"next", error.next_step}};
}

Json AttemptJson(const Attempt& attempt) {
  Json json = TargetJson(attempt.step);
  json["at"] = FormatTime(attempt.at);
  json["result"] = Name(attempt.fate);
  if (!attempt.evidence.empty()) json["evidence"] = attempt.evidence;
  if (attempt.error) {
    json[attempt.fate == Fate::kWritten ? "eventError" : "error"] = ErrorJson(*attempt.error);
  }
  return json;
}

Json EntryJson(const Entry& entry, const Run& run, const std::optional<report::Origin>& origin) {
  const Remedy& remedy = entry.remedy;
  Json json = {{"finding", report::ToJson(remedy.finding)},
               {"approach", Name(remedy.approach)},
               {"needsWriteReady", remedy.needs_write_ready},
               {"steps", Json::array()}};
  for (const Step& step : remedy.steps) {
    json["steps"].push_back(StepJson(step, run.report.now, origin));
  }
  if (!run.applied) return json;
  json["outcome"] = Name(entry.outcome);
  json["reason"] = entry.reason;
  if (!entry.next_step.empty()) json["next"] = entry.next_step;
  if (entry.took) json["secondsToRight"] = std::chrono::duration<double>(*entry.took).count();
  json["writes"] = Json::array();
  for (const Attempt& attempt : entry.attempts) json["writes"].push_back(AttemptJson(attempt));
  return json;
}

Json SummaryJson(const Run& run) {
  const auto count = [&](Outcome outcome) {
    return std::ranges::count(run.entries, outcome, &Entry::outcome);
  };
  return {{"planned", count(Outcome::kPlanned)},
          {"repaired", count(Outcome::kRepaired)},
          {"resolved", count(Outcome::kResolved)},
          {"notRepaired", count(Outcome::kNotRepaired)},
          {"adviceOnly", count(Outcome::kAdviceOnly)},
          {"writes", run.writes},
          {"settling", run.report.count(verify::Verdict::kSettling)},
          {"suspect", run.report.count(verify::Verdict::kSuspect)},
          {"unknown", run.report.count(verify::Verdict::kUnknown)}};
}

}  // namespace

Json ToJson(const Run& run, const std::optional<report::Origin>& origin) {
  Json json = report::Document(run.applied ? "RepairResult" : "RepairPlan");
  json["now"] = FormatTime(run.report.now);
  json["summary"] = SummaryJson(run);
  for (const char* list : {"repairs", "outages", "staleCaches", "gaps"}) json[list] = Json::array();
  for (const Entry& entry : run.entries) json["repairs"].push_back(EntryJson(entry, run, origin));
  for (const verify::Incident& incident : run.report.incidents) {
    if (incident.findings.empty()) json["outages"].push_back(report::ToJson(incident));
  }
  for (const model::StaleCache& cache : run.report.stale_caches) {
    json["staleCaches"].push_back(report::ToJson(cache));
  }
  for (const model::Gap& gap : run.report.gaps) json["gaps"].push_back(report::ToJson(gap));
  if (run.failure) json["error"] = ErrorJson(*run.failure);
  return json;
}

}  // namespace truestatus::repair
