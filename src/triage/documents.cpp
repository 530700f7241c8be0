#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ostream>
#include <span>

#include "base/json.h"
#include "report/html.h"
#include "report/json.h"
#include "report/markup.h"
#include "triage/output.h"

namespace truestatus::triage {
namespace {

using report::Escaped;

constexpr std::array<std::string_view, 4> kImpacts{"outage", "down", "degraded", "stuck"};
constexpr size_t kMostOpen = 20;
constexpr size_t kMostListed = 50;

std::string_view ImpactOf(const Cause& cause) {
  return kImpacts[static_cast<size_t>(cause.impact)];
}

Json KeyJson(const View& view, const model::ObjectKey& key) {
  const model::Meta* meta = view.cluster.FindMeta(key);
  return report::ToJson(verify::ObjectRef{key, meta != nullptr ? meta->uid : model::Symbol()});
}

Json ThingsJson(const View& view, std::span<const Thing> things) {
  Json array = Json::array();
  for (const Thing& thing : things) {
    Json& entry = array.emplace_back(Json{{"object", KeyJson(view, thing.key)}});
    if (!thing.glance.empty()) entry["shows"] = thing.glance;
  }
  return array;
}

Json CauseJson(const View& view, const Cause& cause) {
  Json json{{"code", cause.code}, {"impact", ImpactOf(cause)}, {"message", view.Title(cause)}};
  if (!cause.object.name.empty()) json["object"] = KeyJson(view, cause.object);
  if (!cause.detail.empty()) json["detail"] = cause.detail;
  if (cause.since) json["since"] = FormatTime(cause.since.time());
  json["holdsUp"] = ThingsJson(view, cause.holds);
  json["chain"] = Json::array();
  for (const model::ObjectKey& link : cause.chain) json["chain"].push_back(KeyJson(view, link));
  if (!cause.advice.empty()) json["advice"] = cause.advice;
  if (!cause.kubectl.empty()) json["command"] = view.Command(cause);
  return json;
}

void WriteCard(std::ostream& out, const View& view, const Cause& cause) {
  constexpr std::array kTones{"wrong", "wrong", "suspect", "settling"};
  out << fmt::format(
      "<details class='finding group {}'{}><summary><span class=badge>{}</span> "
      "<b class=statement>{}</b> <span class=age>{}</span></summary><ol class='chain trail'>",
      kTones.at(static_cast<size_t>(cause.impact)),
      view.summary.causes.size() <= kMostOpen ? " open" : "", ImpactOf(cause),
      Escaped(view.Title(cause)), view.Age(cause));
  const auto hop = [](const model::ObjectKey& key) {
    return fmt::format("<small>{}</small><b>{}</b>", Escaped(key.kind->name),
                       Escaped(key.name.view()));
  };
  const bool ends_at_it = cause.chain.empty() || cause.chain.back() == cause.object;
  for (const model::ObjectKey& link : cause.chain) {
    if (!ends_at_it || &link != &cause.chain.back())
      out << "<li><div class=hop>" << hop(link) << "</div>";
  }
  const bool named = !cause.object.name.empty() &&
                     (ends_at_it || std::ranges::count(cause.chain, cause.object) == 0);
  out << "<li class=fault><div class=hop>"
      << (named ? hop(cause.object) : "<small>Root cause</small>") << Escaped(cause.summary)
      << "</div></ol><dl>";
  if (!cause.detail.empty()) out << "<dt>Detail<dd>" << Escaped(cause.detail);
  if (!cause.holds.empty()) out << "<dt>Holds up<dd>";
  for (const Thing& thing : std::span(cause.holds).first(std::min(cause.holds.size(), kMostListed)))
    out << "<div>" << Escaped(view.Name(thing)) << "</div>";
  if (cause.holds.size() > kMostListed)
    out << "and " << cause.holds.size() - kMostListed << " more";
  out << "<dt>Next<dd><div>" << Escaped(cause.advice) << "</div><code>"
      << Escaped(view.Command(cause)) << "</code></dl></details>\n";
}

}  // namespace

Json ToJson(const View& view) {
  const Summary& summary = view.summary;
  Json json = report::Document("Summary");
  json["now"] = FormatTime(view.report.now);
  json["nowSource"] = verify::Name(view.report.now_source);
  json["counts"] = {{"unwell", summary.unwell.size()},
                    {"underWay", summary.under_way.size()},
                    {"unknown", summary.unknown.size()},
                    {"well", summary.well}};
  json["causes"] = Json::array();
  for (const Cause& cause : summary.causes) json["causes"].push_back(CauseJson(view, cause));
  json["underWay"] = ThingsJson(view, summary.under_way);
  json["unknown"] = ThingsJson(view, summary.unknown);
  json["gaps"] = report::JsonArray(summary.gaps);
  json["notes"] = summary.notes;
  for (const std::string& note : view.report.notes) json["notes"].push_back(note);
  return json;
}

void WriteHtml(std::ostream& out, const View& view) {
  const bool whole = !view.origin || !view.origin->one_of_many;
  if (whole) {
    report::WritePageHead(out, view.Headline());
    out << fmt::format(
        "<header class={}><h1>{}</h1><p>Read from {} as of <time>{}</time></header>\n<main>\n",
        view.summary.causes.empty() ? "none" : "wrong", Escaped(view.Headline()),
        view.origin ? Escaped(view.origin->Name()) : "a dump", FormatTime(view.report.now));
  }
  for (const Cause& cause : view.summary.causes) WriteCard(out, view, cause);
  for (const std::string& line : view.Closing()) out << "<p>" << Escaped(line) << '\n';
  if (whole) out << "</main>\n<footer>truestatus " TRUESTATUS_VERSION "</footer>\n</html>\n";
}

}  // namespace truestatus::triage
