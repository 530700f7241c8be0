#include "report/html.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <ostream>
#include <set>
#include <span>

#include "base/text.h"
#include "report/embedded.h"
#include "report/groups.h"
#include "report/markup.h"
#include "report/outcome.h"
#include "report/words.h"
#include "verify/chain.h"

namespace truestatus::report {
namespace {

using verify::Finding;
using verify::Verdict;

// With more than this, findings start folded, and so does a section.
constexpr size_t kMostUnfolded = 12;
constexpr size_t kMostPerHop = 8;

std::string_view OpenIf(bool open) { return open ? " open" : ""; }

std::string DefinitionRow(std::string_view term, const std::string& html) {
  return html.empty() ? "" : fmt::format("<dt>{}<dd>{}", term, html);
}

std::string CodeHtml(std::string_view text) {
  return text.empty() ? "" : "<code>" + Escaped(text) + "</code>";
}

std::string ListSection(std::string_view name, std::string_view title,
                        const std::vector<std::string>& items) {
  if (items.empty()) return "";
  std::string html = fmt::format("<details class='panel {}'{}><summary><h2>{}</h2></summary><ul>",
                                 name, OpenIf(items.size() <= kMostUnfolded), title);
  for (const std::string& item : items) html += "<li>" + Escaped(Sentence(item));
  return html + "</ul></details>\n";
}

std::string SelectHtml(std::string_view name, const std::set<std::string_view>& values) {
  std::string html =
      fmt::format("<select name={0} aria-label={0}><option value=''>Any {0}</option>", name);
  for (const std::string_view value : values) {
    if (!value.empty()) html += fmt::format("<option value='{0}'>{0}</option>", Escaped(value));
  }
  return html + "</select>";
}

// The facts below a finding, the hop that is wrong, and what repeats it.
std::string ChainHtml(const Finding& finding) {
  std::string html = "<ol class=chain><li><div class=hop><small>The facts</small><ul>";
  for (const std::string& evidence : finding.evidence) html += "<li>" + Escaped(evidence);
  html +=
      fmt::format("</ul></div></li><li class=fault><div class=hop><small>{}</small><b>{}</b>",
                  finding.verdict == Verdict::kWrong ? "The wrong hop" : "The hop that disagrees",
                  Escaped(finding.object.key.str()));
  if (!finding.fields.empty()) html += "<table><tr><th>field<th>reported<th>actual";
  for (const verify::Field& field : finding.fields) {
    html +=
        fmt::format("<tr><td>{}<td class=reported>{}<td class=actual>{}", Escaped(field.path),
                    Escaped(verify::ToText(field.reported)), Escaped(verify::ToText(field.actual)));
  }
  html += finding.fields.empty() ? "</div></li>" : "</table></div></li>";

  std::map<int, std::vector<const verify::Affected*>> by_height;
  for (const verify::Affected& affected : finding.affects) {
    by_height[verify::HopOf(affected.object.key.kind)].push_back(&affected);
  }
  for (const auto& [height, misled] : by_height) {
    html += "<li>";
    for (const auto* affected : std::span(misled).first(std::min(misled.size(), kMostPerHop))) {
      html += fmt::format("<div class=hop><small>Affected</small><b>{}</b>{}</div>",
                          Escaped(affected->object.key.str()), Escaped(affected->effect));
    }
    if (misled.size() > kMostPerHop) {
      html += fmt::format("<div class=hop>and {} more</div>", misled.size() - kMostPerHop);
    }
    html += "</li>";
  }
  return html + "</ol>";
}

std::string SectionTitle(const Finding& finding) {
  return finding.cause ? finding.cause->summary
                       : "Blamed on " + BlameText({finding.blame.component});
}

// Findings that are in no incident are gathered by their cause, or else by the component to blame.
std::vector<Group> SectionsOf(const verify::Report& report) {
  std::vector<Group> sections;
  std::map<std::string, size_t> position_by_title;
  for (Group& group : GroupByIncident(report)) {
    if (group.incident != nullptr) {
      sections.push_back(std::move(group));
      continue;
    }
    const Finding* finding = group.findings.front();
    const auto [entry, added] =
        position_by_title.try_emplace(SectionTitle(*finding), sections.size());
    if (added) sections.emplace_back();
    sections[entry->second].findings.push_back(finding);
  }
  return sections;
}

void WriteHeader(std::ostream& out, const verify::Report& report,
                 const std::optional<Origin>& origin) {
  constexpr std::array kClassByOutcome{"wrong", "unknown", "suspect", "ok"};
  const std::string source = !origin ? "a dump" : Escaped(origin->Name());
  out << fmt::format(
      "<header class={}><h1>{}</h1><p>Checked in {} as of <time>{}</time><ul class=tally>",
      kClassByOutcome.at(static_cast<size_t>(OutcomeOf(report))), Escaped(Headline(report)), source,
      FormatTime(report.now));
  for (const Verdict verdict :
       {Verdict::kWrong, Verdict::kSuspect, Verdict::kSettling, Verdict::kOk, Verdict::kUnknown}) {
    const size_t count = report.count(verdict);
    out << fmt::format("<li class={}><b>{}</b> {}", count == 0 ? "none" : Name(verdict), count,
                       verdict == Verdict::kUnknown ? "not checked" : Name(verdict));
  }
  if (report.ignored > 0) out << "<li class=none><b>" << report.ignored << "</b> ignored";
  out << "</ul></header>\n";
}

void WriteRemarks(std::ostream& out, const verify::Report& report) {
  std::vector<std::string> stale;
  for (const model::StaleCache& cache : report.stale_caches) {
    stale.push_back(StaleCacheText(cache) + ". " + StaleCacheProof(cache));
  }
  std::vector<std::string> notes = report.notes;
  std::ranges::move(Caveats(report), std::back_inserter(notes));
  std::vector<std::string> outages;
  for (const verify::Incident& incident : report.incidents) {
    if (incident.findings.empty()) outages.push_back(incident.summary + ". " + incident.advice);
  }
  out << ListSection("outages", "Outages", outages) << ListSection("stale", "Stale caches", stale)
      << ListSection("gaps", "Not checked", GapTexts(report.gaps))
      << ListSection("notes", "Notes", notes);
}

void WriteFilter(std::ostream& out, const verify::Report& report) {
  if (report.findings.empty()) return;
  std::set<std::string_view> verdicts;
  std::set<std::string_view> rules;
  std::set<std::string_view> namespaces;
  for (const Finding& finding : report.findings) {
    verdicts.insert(Name(finding.verdict));
    rules.insert(finding.rule);
    namespaces.insert(finding.object.key.ns.view());
  }
  out << "<form id=filter role=search hidden>"
         "<input type=search name=words aria-label=Filter placeholder='Filter by any word'>"
      << SelectHtml("verdict", verdicts) << SelectHtml("rule", rules)
      << SelectHtml("namespace", namespaces) << "<output name=shown></output></form>\n";
}

void WriteCard(std::ostream& out, const verify::Report& report, const std::optional<Origin>& origin,
               const Finding& finding) {
  out << fmt::format(
             "<details class='finding {0}' data-verdict={0} data-rule='{1}' "
             "data-namespace='{2}'{3}><summary><span class=badge>{0}</span> "
             "<span class=statement><b>{4}</b> {5}</span> <span class=age>{6}</span></summary>",
             Name(finding.verdict), Escaped(finding.rule), Escaped(finding.object.key.ns.view()),
             OpenIf(report.findings.size() <= kMostUnfolded), Escaped(Subject(finding.object.key)),
             Escaped(finding.summary), AgeText(finding, report.now))
      << ChainHtml(finding) << "<dl>" << DefinitionRow("Blame", Escaped(BlameText(finding.blame)))
      << DefinitionRow("Cause", finding.cause ? Escaped(finding.cause->summary) : "")
      << DefinitionRow("Since", finding.since ? FormatTime(*finding.since) + " or earlier" : "")
      << DefinitionRow("Advice", Escaped(finding.advice))
      << DefinitionRow("Next", origin ? CodeHtml(NextCommand(finding, *origin)) : "")
      << DefinitionRow("Rule", CodeHtml(finding.rule)) << "</dl></details>\n";
}

void WriteSection(std::ostream& out, const verify::Report& report,
                  const std::optional<Origin>& origin, const Group& section) {
  const verify::Incident* incident = section.incident;
  const std::string title =
      incident != nullptr ? incident->summary : SectionTitle(*section.findings.front());
  const bool open =
      section.findings.size() <= kMostUnfolded || section.findings.size() == report.findings.size();
  out << fmt::format(
      "<details class='group {}'{}><summary><h2>{}</h2><span class=count>{}</span></summary>",
      Name(section.verdict()), OpenIf(open), Escaped(title), section.findings.size());
  if (incident != nullptr) out << "<p class=advice>" << Escaped(incident->advice) << "</p>";
  out << '\n';
  for (const Finding* finding : section.findings) WriteCard(out, report, origin, *finding);
  out << "</details>\n";
}

}  // namespace

void WritePageHead(std::ostream& out, std::string_view title) {
  out << "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
         "<meta name=viewport content='width=device-width, initial-scale=1'>\n"
         "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
         "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
      << "<title>truestatus: " << Escaped(title) << "</title>\n<style>\n"
      << Embedded("page.css") << "</style>\n";
}

void WriteHtml(std::ostream& out, const verify::Report& report,
               const std::optional<Origin>& origin) {
  const bool whole = !origin || !origin->one_of_many;
  if (whole) {
    WritePageHead(out, Headline(report));
    WriteHeader(out, report, origin);
    out << "<main>\n";
  }
  WriteRemarks(out, report);
  if (whole) WriteFilter(out, report);
  for (const Group& section : SectionsOf(report)) WriteSection(out, report, origin, section);
  if (!whole) return;
  std::vector<std::string> read;
  for (const auto& [kind, count] : report.read) {
    read.push_back(fmt::format("{} {}", kind->id(), count));
  }
  out << "</main>\n<footer>truestatus " TRUESTATUS_VERSION ". Objects read: "
      << (read.empty() ? "none" : Join(read, ", "))
      << ". An unhealthy workload whose status says so counts as ok.</footer>\n";
  out << "<script>\n" << Embedded("page.js") << "</script>\n</html>\n";
}

}  // namespace truestatus::report
