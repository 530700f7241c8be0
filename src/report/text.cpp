#include "report/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ostream>
#include <set>

#include "base/text.h"
#include "report/groups.h"
#include "report/layout.h"
#include "report/outcome.h"
#include "report/words.h"
#include "verify/rules.h"

namespace truestatus::report {
namespace {

using verify::Finding;
using verify::Verdict;
using Findings = std::span<const Finding* const>;

constexpr size_t kMostBlocks = 10;     // Groups that are shown in full.
constexpr size_t kMostHeadlines = 20;  // Further groups that get one line.
constexpr size_t kMostItems = 5;       // In any list within a block.
constexpr size_t kMostRemarks = 10;    // Gaps, notes or stale caches.

std::string_view MarginWord(Verdict verdict) {
  return verdict == Verdict::kWrong ? "WRONG" : Name(verdict);
}

std::vector<std::string> AtMost(std::vector<std::string> items, size_t most) {
  if (items.size() <= most) return items;
  const size_t left_out = items.size() - most;
  items.resize(most);
  items.push_back(fmt::format("and {} more", left_out));
  return items;
}

bool CanBeRepaired(const Finding& finding) {
  if (finding.verdict != Verdict::kWrong || finding.forbids_nudge) return false;
  if (finding.cause && finding.cause->blocks_nudge()) return false;
  const model::Rule* rule = verify::FindRule(finding.rule);
  if (rule != nullptr && rule->nudge_helps) return true;
  // The node is what needs mending, and the plan could seldom get its word for a write.
  if (finding.rule == verify::rule::kPodReadyOnDeadNode) return false;
  // No nudge helps, but the plan will offer --write-ready.
  return finding.object.key.kind == model::Pod::kKind &&
         std::ranges::count(finding.fields, "status.conditions[Ready].status",
                            &verify::Field::path) > 0;
}

// It only plans, so where there are too many objects to name, a wider scope does no harm.
std::string RepairCommand(Findings findings, const Origin& origin) {
  std::set<std::string> namespaces;
  std::set<std::string> objects;
  for (const Finding* finding : findings) {
    if (!CanBeRepaired(*finding)) continue;
    namespaces.insert(finding->object.key.ns.str());
    objects.insert(finding->object.key.str());
  }
  if (objects.empty()) return "";
  std::string command = origin.program + " repair";
  if (!origin.flags.empty()) command += " " + origin.flags;
  if (namespaces.size() > 1) return command + " -A";
  if (!namespaces.begin()->empty()) command += " -n " + ShellWord(*namespaces.begin());
  if (objects.size() > kMostItems) return command;
  for (const std::string& object : objects) command += " " + ShellWord(object);
  return command;
}

std::string AffectsText(Findings findings) {
  std::vector<std::string> effects;
  std::set<model::ObjectKey> named;
  for (const Finding* finding : findings) {
    for (const auto& [object, effect] : finding->affects) {
      if (!named.insert(object.key).second) continue;
      const bool beside = object.key.ns == findings.front()->object.key.ns;
      effects.push_back((beside ? object.key.str() : Subject(object.key)) + " " + effect);
    }
  }
  return Join(AtMost(std::move(effects), kMostItems), "; ");
}

std::string RulesText(Findings findings) {
  std::set<std::string_view> rules;
  for (const Finding* finding : findings) rules.insert(finding->rule);
  const std::string more = rules.size() > 1 ? fmt::format(" +{}", rules.size() - 1) : "";
  return fmt::format("[{}{}]", findings.front()->rule, more);
}

class TextWriter {
 public:
  TextWriter(std::ostream& out, Time now, const TextOptions& options)
      : layout_(out, options.style, options.width), now_(now), origin_(options.origin) {}

  void Block(const Group& group) {
    Head(group);
    const Finding& first = *group.findings.front();
    const verify::Incident* incident = group.incident;
    incident != nullptr ? Members(group.findings) : Details(first);
    layout_.Row("blame", BlameText(incident != nullptr ? incident->blame : first.blame),
                RulesText(group.findings));
    layout_.Row("affects", AffectsText(group.findings));
    layout_.Row("advice", incident != nullptr ? incident->advice : first.advice);
    if (origin_) layout_.Command("next", RepairCommand(group.findings, *origin_));
  }

  void Groups(std::span<const Group> groups) {
    size_t shown = 0;
    for (; shown < std::min(groups.size(), kMostBlocks); ++shown) {
      if (groups[shown].verdict() < Verdict::kSuspect) break;
      Block(groups[shown]);
      layout_.Blank();
    }
    if (shown == groups.size()) return;
    const size_t headlines = std::min(groups.size() - shown, kMostHeadlines);
    for (const Group& group : groups.subspan(shown, headlines)) Head(group);
    LeftOut(groups.subspan(shown + headlines));
    layout_.Blank();
  }

  // One that has findings is told with them.
  void Outages(std::span<const verify::Incident> incidents) {
    for (const verify::Incident& incident : incidents) {
      if (!incident.findings.empty()) continue;
      layout_.Head(Tone::kBad, "OUTAGE", incident.summary);
      layout_.Row("blame", BlameText(incident.blame));
      layout_.Row("advice", incident.advice);
      layout_.Blank();
    }
  }

  void StaleCaches(std::span<const model::StaleCache> caches) {
    for (const model::StaleCache& cache : caches.first(std::min(caches.size(), kMostRemarks))) {
      layout_.Head(Tone::kBad, "STALE", StaleCacheText(cache));
      layout_.Body(StaleCacheProof(cache));
    }
    if (caches.empty()) return;
    if (caches.size() > kMostRemarks) {
      layout_.Body(fmt::format("and {} more", caches.size() - kMostRemarks));
    }
    if (origin_) {
      layout_.Command("next", Trim(origin_->program + " caches " + origin_->flags));
    }
    layout_.Blank();
  }

  void Summary(const verify::Report& report) {
    constexpr std::array kByOutcome{Tone::kBad, Tone::kCaution, Tone::kCaution, Tone::kGood};
    layout_.Paragraph(BottomLine(report), kByOutcome.at(static_cast<size_t>(OutcomeOf(report))));
    for (const std::string& gap : AtMost(GapTexts(report.gaps, kMostRemarks), kMostRemarks)) {
      layout_.Paragraph("Not checked: " + gap + ".");
    }
    for (const std::string& note : AtMost(report.notes, kMostRemarks)) {
      layout_.Paragraph(Sentence(note));
    }
    for (const std::string& caveat : Caveats(report)) layout_.Paragraph(caveat, Tone::kQuiet);
  }

 private:
  void Head(const Group& group) {
    const Finding& first = *group.findings.front();
    const Finding* oldest = *std::ranges::min_element(
        group.findings, {}, [&](const Finding* finding) { return finding->since.value_or(now_); });
    layout_.Head(ToneOf(first.verdict), MarginWord(first.verdict),
                 group.incident == nullptr
                     ? Statement(first)
                     : fmt::format("{} findings, one cause: {}", group.findings.size(),
                                   group.incident->summary),
                 first.verdict == Verdict::kSettling ? "" : AgeText(*oldest, now_));
  }

  void Rows(std::string_view label, std::vector<std::string> items) {
    for (const std::string& item : AtMost(std::move(items), kMostItems)) {
      layout_.Row(std::exchange(label, ""), item);
    }
  }

  void Details(const Finding& finding) {
    Rows("because", finding.evidence);
    if (finding.fields.size() > 1) {
      std::vector<std::string> fields;
      std::ranges::transform(finding.fields, std::back_inserter(fields), FieldText);
      Rows("fields", std::move(fields));
    }
    if (finding.cause) layout_.Row("cause", finding.cause->summary);
  }

  void Members(Findings findings) {
    for (const Finding* finding : findings.first(std::min(findings.size(), kMostItems))) {
      const bool milder = finding->verdict != findings.front()->verdict;
      layout_.Head(Tone::kPlain, "", "- " + Statement(*finding),
                   milder ? Name(finding->verdict) : "");
    }
    if (findings.size() > kMostItems) {
      layout_.Body(fmt::format("- and {} more", findings.size() - kMostItems));
    }
  }

  void LeftOut(std::span<const Group> groups) {
    std::map<std::pair<Verdict, std::string_view>, size_t, std::greater<>> counts;
    for (const Group& group : groups) {
      for (const Finding* finding : group.findings) ++counts[{finding->verdict, finding->rule}];
    }
    for (const auto& [key, count] : counts) {
      layout_.Head(ToneOf(key.first), MarginWord(key.first),
                   fmt::format("and {} more of {}", count, key.second));
    }
    if (counts.empty()) return;
    layout_.Body("Narrow it with -n, -l or TYPE/NAME, or see it all with -o html or -o json.");
  }

  Layout layout_;
  Time now_;
  std::optional<Origin> origin_;
};

}  // namespace

std::string Origin::Name() const {
  return context.empty() ? server : fmt::format("context {} ({})", context, server);
}

void WriteOrigin(std::ostream& out, const TextOptions& options) {
  const std::optional<Origin>& origin = options.origin;
  if (!origin || origin->server.empty() || origin->one_of_many) return;
  out << options.style(Tone::kQuiet, "Checked in " + origin->Name() + ".") << '\n';
}

std::string NextCommand(const Finding& finding, const Origin& origin) {
  return RepairCommand(std::array{&finding}, origin);
}

void WriteFinding(std::ostream& out, const Finding& finding, Time now, const TextOptions& options) {
  TextWriter(out, now, options).Block({nullptr, {&finding}});
}

void WriteText(std::ostream& out, const verify::Report& report, const TextOptions& options) {
  TextWriter writer(out, report.now, options);
  writer.Outages(report.incidents);
  // After a restore they are all one incident.
  if (model::FindAhead(report.stale_caches) == nullptr) writer.StaleCaches(report.stale_caches);
  writer.Groups(GroupByIncident(report));
  writer.Summary(report);
  WriteOrigin(out, options);
}

}  // namespace truestatus::report
