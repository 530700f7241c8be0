#include "report/html.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <ostream>
#include <set>

#include "base/text.h"
#include "report/embedded.h"
#include "report/groups.h"
#include "report/html_chain.h"
#include "report/markup.h"
#include "report/outcome.h"
#include "report/words.h"

namespace truestatus::report {
namespace {

using verify::Finding;
using verify::Verdict;

// With more than this, findings start folded, and so does a section.
constexpr size_t kMostUnfolded = 12;

std::string_view OpenIf(bool open) { return open ? " open" : ""; }

std::string DefinitionRow(std::string_view term, const std::string& html) {
  return html.empty() ? "" : fmt::format("<dt>{}<dd>{}", term, html);
}

std::string CodeHtml(std::string_view text) {
  return text.empty() ? "" : "<code>" + Escaped(text) + "</code>";
}

std::string ListSection(std::string_view id, std::string_view title,
                        const std::vector<std::string>& items) {
  if (items.empty()) return "";
  std::string html = fmt::format("<details id={} class=panel{}><summary><h2>{}</h2></summary><ul>",
                                 id, OpenIf(items.size() <= kMostUnfolded), title);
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

class PageWriter {
 public:
  PageWriter(std::ostream& out, const verify::Report& report, const std::optional<Origin>& origin)
      : out_(out), report_(report), origin_(origin) {}

  void Write() {
    out_ << "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
            "<meta name=viewport content='width=device-width, initial-scale=1'>\n"
            "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
            "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
         << "<title>truestatus: " << Escaped(Headline(report_)) << "</title>\n<style>\n"
         << Embedded("page.css") << "</style>\n";
    Header();
    out_ << "<main>\n";
    Remarks();
    Filter();
    for (const Group& section : SectionsOf(report_)) Section(section);
    out_ << "</main>\n";
    Footer();
    out_ << "<script>\n" << Embedded("page.js") << "</script>\n</html>\n";
  }

 private:
  void Header() {
    constexpr std::array kClassByOutcome{"wrong", "unknown", "suspect", "ok"};
    const std::string source = !origin_ ? "a dump" : "a live cluster " + CodeHtml(origin_->flags);
    out_ << fmt::format(
        "<header class={}><h1>{}</h1><p>Checked in {} as of <time>{}</time><ul class=tally>",
        kClassByOutcome.at(static_cast<size_t>(OutcomeOf(report_))), Escaped(Headline(report_)),
        source, FormatTime(report_.now));
    for (const Verdict verdict : {Verdict::kWrong, Verdict::kSuspect, Verdict::kSettling,
                                  Verdict::kOk, Verdict::kUnknown}) {
      const size_t count = report_.count(verdict);
      out_ << fmt::format("<li class={}><b>{}</b> {}", count == 0 ? "none" : Name(verdict), count,
                          verdict == Verdict::kUnknown ? "not checked" : Name(verdict));
    }
    if (report_.ignored > 0) out_ << "<li class=none><b>" << report_.ignored << "</b> ignored";
    out_ << "</ul></header>\n";
  }

  void Remarks() {
    std::vector<std::string> stale;
    for (const model::StaleCache& cache : report_.stale_caches) {
      stale.push_back(StaleCacheText(cache) + ". " + StaleCacheProof(cache));
    }
    std::vector<std::string> notes = report_.notes;
    std::ranges::move(Caveats(report_), std::back_inserter(notes));
    std::vector<std::string> outages;
    for (const verify::Incident& incident : report_.incidents) {
      if (incident.findings.empty()) outages.push_back(incident.summary + ". " + incident.advice);
    }
    out_ << ListSection("outages", "Outages", outages)
         << ListSection("stale", "Stale caches", stale)
         << ListSection("gaps", "Not checked", GapTexts(report_.gaps))
         << ListSection("notes", "Notes", notes);
  }

  void Filter() {
    if (report_.findings.empty()) return;
    std::set<std::string_view> verdicts;
    std::set<std::string_view> rules;
    std::set<std::string_view> namespaces;
    for (const Finding& finding : report_.findings) {
      verdicts.insert(Name(finding.verdict));
      rules.insert(finding.rule);
      namespaces.insert(finding.object.key.ns.view());
    }
    out_ << "<form id=filter role=search hidden>"
            "<input type=search name=words aria-label=Filter placeholder='Filter by any word'>"
         << SelectHtml("verdict", verdicts) << SelectHtml("rule", rules)
         << SelectHtml("namespace", namespaces) << "<output name=shown></output></form>\n";
  }

  void Section(const Group& section) {
    const verify::Incident* incident = section.incident;
    const std::string title =
        incident != nullptr ? incident->summary : SectionTitle(*section.findings.front());
    const bool open = section.findings.size() <= kMostUnfolded ||
                      section.findings.size() == report_.findings.size();
    out_ << fmt::format(
        "<details class='group {}'{}><summary><h2>{}</h2><span class=count>{}</span></summary>",
        Name(section.verdict()), OpenIf(open), Escaped(title), section.findings.size());
    if (incident != nullptr) out_ << "<p class=advice>" << Escaped(incident->advice) << "</p>";
    out_ << '\n';
    for (const Finding* finding : section.findings) Card(*finding);
    out_ << "</details>\n";
  }

  void Card(const Finding& finding) {
    out_ << fmt::format(
                "<details class='finding {0}' data-verdict={0} data-rule='{1}' "
                "data-namespace='{2}'{3}><summary><span class=badge>{0}</span> "
                "<span class=statement><b>{4}</b> {5}</span> <span class=age>{6}</span></summary>",
                Name(finding.verdict), Escaped(finding.rule), Escaped(finding.object.key.ns.view()),
                OpenIf(report_.findings.size() <= kMostUnfolded),
                Escaped(Subject(finding.object.key)), Escaped(finding.summary),
                AgeText(finding, report_.now))
         << ChainHtml(finding) << "<dl>"
         << DefinitionRow("Blame", Escaped(BlameText(finding.blame)))
         << DefinitionRow("Cause", finding.cause ? Escaped(finding.cause->summary) : "")
         << DefinitionRow("Since", finding.since ? FormatTime(*finding.since) + " or earlier" : "")
         << DefinitionRow("Advice", Escaped(finding.advice))
         << DefinitionRow("Next", origin_ ? CodeHtml(NextCommand(finding, *origin_)) : "")
         << DefinitionRow("Rule", CodeHtml(finding.rule)) << "</dl></details>\n";
  }

  void Footer() {
    std::vector<std::string> read;
    for (const auto& [kind, count] : report_.read) {
      read.push_back(fmt::format("{} {}", kind->name, count));
    }
    out_ << "<footer>truestatus " TRUESTATUS_VERSION ". Objects read: "
         << (read.empty() ? "none" : Join(read, ", "))
         << ". An unhealthy workload whose status says so counts as ok.</footer>\n";
  }

  std::ostream& out_;
  const verify::Report& report_;
  const std::optional<Origin>& origin_;
};

}  // namespace

void WriteHtml(std::ostream& out, const verify::Report& report,
               const std::optional<Origin>& origin) {
  PageWriter(out, report, origin).Write();
}

}  // namespace truestatus::report
