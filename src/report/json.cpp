#include "report/json.h"

#include <ostream>

#include "base/json.h"
#include "base/text.h"
#include "report/words.h"
#include "report/yaml.h"

namespace truestatus::report {
namespace {

using verify::Verdict;

Json BeforeFindings(const verify::Report& report, const std::optional<Origin>& origin) {
  Json json = Document("Report");
  if (origin) json["cluster"] = ToJson(*origin);
  json["now"] = FormatTime(report.now);
  json["nowSource"] = Name(report.now_source);
  json["read"] = Json::object();
  for (const auto& [kind, count] : report.read) json["read"][kind->id()] = count;
  for (const Verdict verdict :
       {Verdict::kOk, Verdict::kSettling, Verdict::kSuspect, Verdict::kWrong, Verdict::kUnknown}) {
    json["summary"][Name(verdict)] = report.count(verdict);
  }
  json["ignored"] = report.ignored;
  return json;
}

Json AfterFindings(const verify::Report& report) {
  return {{"incidents", JsonArray(report.incidents)},
          {"staleCaches", JsonArray(report.stale_caches)},
          {"gaps", JsonArray(report.gaps)},
          {"notes", report.notes}};
}

// The members of an indented object, without its braces.
std::string JsonMembers(const Json& object) {
  const std::string text = DumpJson(object, 2);
  return text.substr(2, text.size() - 4);
}

}  // namespace

Json Document(std::string_view kind) { return {{"apiVersion", "truestatus/v1"}, {"kind", kind}}; }

Json ToJson(const verify::Value& value) {
  if (const auto* truth = std::get_if<bool>(&value)) return *truth;
  if (const auto* number = std::get_if<int64_t>(&value)) return *number;
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  return nullptr;
}

Json ToJson(const verify::Field& field) {
  return {
      {"path", field.path}, {"reported", ToJson(field.reported)}, {"actual", ToJson(field.actual)}};
}

Json ToJson(const verify::ObjectRef& object) {
  const model::KindInfo& info = *object.key.kind;
  return {{"apiVersion", info.api_version},
          {"kind", info.name},
          {"namespace", object.key.ns.view()},
          {"name", object.key.name.view()},
          {"uid", object.uid.view()}};
}

Json ToJson(const verify::Blame& blame) {
  return {{"component", blame.component}, {"instance", blame.instance}};
}

Json ToJson(const verify::Cause& cause) {
  return {{"kind", Name(cause.kind)},
          {"instance", cause.instance},
          {"summary", cause.summary},
          {"remedy", cause.remedy}};
}

Json ToJson(const verify::Finding& finding) {
  Json json{{"rule", finding.rule},
            {"verdict", Name(finding.verdict)},
            {"since", finding.since ? Json(FormatTime(*finding.since)) : Json()},
            {"object", ToJson(finding.object)},
            {"summary", finding.summary},
            {"fields", JsonArray(finding.fields)},
            {"blame", ToJson(finding.blame)},
            {"evidence", finding.evidence},
            {"affects", Json::array()},
            {"advice", finding.advice}};
  for (const auto& [object, effect] : finding.affects) {
    json["affects"].emplace_back(ToJson(object))["effect"] = effect;
  }
  if (finding.cause) json["cause"] = ToJson(*finding.cause);
  return json;
}

Json ToJson(const verify::Incident& incident) {
  return {{"cause", incident.cause},
          {"blame", ToJson(incident.blame)},
          {"summary", incident.summary},
          {"advice", incident.advice},
          {"findings", incident.findings}};
}

Json ToJson(const model::Gap& gap) {
  Json json{{"kind", gap.kind}, {"namespace", gap.ns}, {"reason", gap.reason}};
  if (!gap.detail.empty()) json["detail"] = gap.detail;
  if (gap.count > 0) json["count"] = gap.count;
  return json;
}

Json ToJson(const model::StaleCache& cache) {
  return {{"server", cache.server},
          {"resource", cache.resource},
          {"staleness", Name(cache.staleness)},
          {"witness", cache.witness},
          {"trueVersion", cache.true_version},
          {"cachedVersion", cache.cached_version},
          {"leastLagSeconds", cache.least_lag.count()},
          {"summary", StaleCacheText(cache)}};
}

Json ToJson(const Origin& origin) {
  return {{"context", origin.context}, {"server", origin.server}};
}

Json ToJson(const verify::Report& report) {
  Json json = BeforeFindings(report, {});
  json["findings"] = JsonArray(report.findings);
  json.update(AfterFindings(report));
  return json;
}

void WriteJson(std::ostream& out, const verify::Report& report,
               const std::optional<Origin>& origin) {
  out << "{\n" << JsonMembers(BeforeFindings(report, origin)) << ",\n  \"findings\": [";
  std::string_view separator;
  for (const verify::Finding& finding : report.findings) {
    out << std::exchange(separator, ",");
    const std::string text = DumpJson(ToJson(finding), 2);
    for (const std::string_view line : Split(text, '\n')) out << "\n    " << line;
  }
  out << (report.findings.empty() ? "],\n" : "\n  ],\n") << JsonMembers(AfterFindings(report))
      << "\n}\n";
}

void WriteYaml(std::ostream& out, const verify::Report& report,
               const std::optional<Origin>& origin) {
  out << ToYaml(BeforeFindings(report, origin))
      << (report.findings.empty() ? "findings: []\n" : "findings:\n");
  for (const verify::Finding& finding : report.findings) {
    out << ToYaml(Json::array({ToJson(finding)}));
  }
  out << ToYaml(AfterFindings(report));
}

}  // namespace truestatus::report
