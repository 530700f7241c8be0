#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ostream>
#include <set>

#include "base/text.h"
#include "explain/output.h"
#include "report/words.h"
#include "report/wrap.h"

namespace truestatus::explain {
namespace {

using report::Columns;
using report::Tone;
using verify::Verdict;

constexpr size_t kMostFindings = 3;
constexpr size_t kMostFields = 8;
constexpr size_t kLongestProse = 600;

// One line of the table. Prose has a `name` only, and is wrapped.
struct Row {
  std::string stem;  // The lines of the tree.
  std::string name;
  Tone tone = Tone::kPlain;
  bool prose = false;
  std::string remark;
  std::string reported;
  std::string actual;
  Verdict verdict = Verdict::kOk;
  bool disputed = false;
};

size_t NameColumns(const Row& row) {
  return Columns(row.stem) + Columns(Printable(row.name)) +
         (row.remark.empty() ? 0 : Columns(Printable(row.remark)) + 3);
}

void AddProse(std::vector<Row>& rows, const std::string& stem, std::string_view text, Tone tone) {
  rows.push_back(
      {.stem = stem, .name = report::Shorten(text, kLongestProse), .tone = tone, .prose = true});
}

void AddWrongFields(std::vector<Row>& rows, const std::string& stem, const TreeNode& branch) {
  if (!branch.judgement || branch.verdict() <= Verdict::kUnknown) return;
  size_t shown = 0;
  for (const verify::Finding& finding : branch.judgement->findings) {
    for (const verify::Field& field : finding.fields) {
      if (++shown > kMostFields) return;
      rows.push_back({.stem = stem,
                      .name = field.path,
                      .tone = report::ToneOf(finding.verdict),
                      .reported = verify::ToText(field.reported),
                      .actual = verify::ToText(field.actual),
                      .disputed = true});
    }
  }
}

void AddReason(std::vector<Row>& rows, const std::string& stem, const TreeNode& branch) {
  if (!branch.reason || branch.reason->why == Why::kCompleted) return;
  AddProse(rows, stem, branch.reason->str(), Tone::kCaution);
  if (branch.members.empty()) return;
  std::vector<std::string> names;
  for (const Member& member : branch.members) names.push_back(member.key.name.str());
  AddProse(rows, stem, NameSome(names), Tone::kQuiet);
}

// `stem` leads to the branch's own line, and `indent` to what is below it.
void AddRows(std::vector<Row>& rows, const TreeNode& branch, const std::string& stem,
             const std::string& indent) {
  const bool known = !branch.actual.empty() && branch.actual != kCannotTell;
  rows.push_back({.stem = stem,
                  .name = branch.label,
                  .tone = stem.empty() || branch.reason ? Tone::kStrong : Tone::kPlain,
                  .remark = branch.remark,
                  .reported = branch.reported,
                  .actual = branch.actual,
                  .verdict = branch.verdict(),
                  .disputed = known && branch.actual != branch.reported});
  const std::string margin = indent + (branch.children.empty() ? "   " : "│  ");
  AddWrongFields(rows, margin, branch);
  AddReason(rows, margin, branch);
  for (const std::string& note : branch.notes) AddProse(rows, margin, note, Tone::kCaution);
  for (const TreeNode& child : branch.children) {
    const bool last = &child == &branch.children.back();
    AddRows(rows, child, indent + (last ? "└─ " : "├─ "), indent + (last ? "   " : "│  "));
  }
}

void WriteProse(std::ostream& out, const Row& row, const report::TextOptions& options) {
  constexpr size_t kNarrowest = 40;
  const size_t margin = Columns(row.stem);
  const size_t room = std::max(options.width, margin + kNarrowest) - margin;
  for (const std::string& line : report::Wrap(row.name, room)) {
    out << options.style(Tone::kQuiet, row.stem) << options.style(row.tone, line) << '\n';
  }
}

std::string Mark(Verdict verdict) {
  if (verdict == Verdict::kWrong) return "<- first wrong hop";
  return verdict > Verdict::kUnknown ? fmt::format("<- {}", verify::Name(verdict)) : "";
}

// Where the columns start. A cell that is too long pushes its neighbours along.
struct Stops {
  size_t reported = 0;
  size_t actual = 0;
};

Stops FindStops(std::span<const Row> rows) {
  constexpr size_t kWidestName = 72;
  constexpr size_t kWidestCell = 34;
  size_t name = 0;
  size_t cell = std::string_view("REPORTED").size();
  for (const Row& row : rows) {
    if (row.prose || row.reported.empty()) continue;
    name = std::max(name, std::min(NameColumns(row), kWidestName));
    cell = std::max(cell, std::min(Columns(row.reported), kWidestCell));
  }
  return {.reported = name + 3, .actual = name + 3 + cell + 3};
}

void WriteRow(std::ostream& out, const Row& row, Stops stops, const report::Style& style) {
  out << style(Tone::kQuiet, row.stem) << style(row.tone, row.name);
  if (!row.remark.empty()) out << style(Tone::kQuiet, " (" + row.remark + ")");
  size_t column = NameColumns(row);
  const auto write_cell = [&](size_t stop, Tone tone, const std::string& text) {
    if (text.empty()) return;
    const size_t gap = std::max(stop, column + 2) - column;
    out << std::string(gap, ' ') << style(tone, text);
    column += gap + Columns(Printable(text));
  };
  write_cell(stops.reported, row.disputed ? Tone::kBad : Tone::kPlain, row.reported);
  write_cell(stops.actual, row.disputed ? Tone::kStrong : Tone::kQuiet, row.actual);
  write_cell(0, report::ToneOf(row.verdict), Mark(row.verdict));
  out << '\n';
}

void WriteTree(std::ostream& out, const TreeNode& root, const report::TextOptions& options) {
  std::vector<Row> rows;
  AddRows(rows, root, "", "");
  const Stops stops = FindStops(rows);
  if (std::ranges::any_of(rows, [](const Row& row) { return !row.reported.empty(); })) {
    out << options.style(Tone::kQuiet, fmt::format("{:{}}{:{}}ACTUAL", "", stops.reported,
                                                   "REPORTED", stops.actual - stops.reported))
        << '\n';
  }
  for (const Row& row : rows) {
    if (row.prose) {
      WriteProse(out, row, options);
    } else {
      WriteRow(out, row, stops, options.style);
    }
  }
}

void WriteFindings(std::ostream& out, const Explanation& explanation,
                   const report::TextOptions& options) {
  const size_t shown = std::min(explanation.findings.size(), kMostFindings);
  for (verify::Finding finding : std::span(explanation.findings).first(shown)) {
    finding.fields.clear();  // The tree has them.
    out << '\n';
    report::WriteFinding(out, finding, explanation.now, options);
  }
  if (shown < explanation.findings.size()) {
    out << fmt::format(
        "\n{} in -o json.\n",
        Count(std::ssize(explanation.findings) - static_cast<int64_t>(shown), "more finding"));
  }
}

std::string VerdictText(const Explanation& explanation) {
  const std::string subject = report::Subject(explanation.object.key);
  if (explanation.verdict == Verdict::kUnknown && explanation.gaps.empty()) {
    return fmt::format("Not checked: nothing in the input can confirm or contradict {}.", subject);
  }
  if (explanation.verdict == Verdict::kUnknown) {
    return fmt::format("Cannot tell whether every status of {} is right.", subject);
  }
  if (explanation.verdict == Verdict::kOk) {
    return explanation.ignored == 0 ? fmt::format("Every status of {} is right.", subject)
                                    : fmt::format("Nothing is wrong with {} but {}.", subject,
                                                  Count(explanation.ignored, "ignored finding"));
  }
  std::vector<std::string> hops;
  for (const verify::Finding& finding : explanation.findings) {
    std::string hop = finding.object.key.str();
    if (finding.verdict == explanation.verdict && (hops.empty() || hops.back() != hop)) {
      hops.push_back(std::move(hop));
    }
  }
  return fmt::format("{}: {}.",
                     explanation.verdict == Verdict::kWrong     ? "First wrong hop"
                     : explanation.verdict == Verdict::kSuspect ? "Suspect, but not proven wrong"
                                                                : "Still settling",
                     NameSome(hops));
}

// Sums up the reasons, so that a right status does not read as good health.
std::string TroubleText(const TreeNode& root) {
  std::map<Why, size_t> pods;
  std::string false_quota;
  std::set<model::ObjectKey> seen;  // A pod may stand under its owner and under a Service.
  const auto is_new = [&](const model::ObjectKey& key) { return seen.insert(key).second; };
  Walk(root, [&](const TreeNode& branch) {
    if (branch.reason && branch.reason->why != Why::kCompleted) {
      size_t count = branch.count;
      if (!branch.members.empty()) {
        count = static_cast<size_t>(std::ranges::count_if(branch.members, is_new, &Member::key));
      } else if (branch.judgement && !is_new(branch.judgement->object.key)) {
        count = 0;
      }
      if (count > 0) pods[branch.reason->why] += count;
      if (branch.reason->false_usage) false_quota = branch.reason->refusal.name;
    }
  });
  std::vector<std::string> parts;
  for (const auto& [why, count] : pods) {
    if (why == Why::kQuota && !false_quota.empty()) {
      parts.push_back(fmt::format(
          "refused by resourcequota/{}, which is not full: its status.used is false ({})",
          false_quota, count));
      continue;
    }
    std::ranges::replace(parts.emplace_back(fmt::format("{} ({})", Name(why), count)), '-', ' ');
  }
  return parts.empty() ? "" : fmt::format("Pods that fall short: {}.", Join(parts, ", "));
}

}  // namespace

void WriteText(std::ostream& out, const Explanation& explanation,
               const report::TextOptions& options) {
  WriteTree(out, explanation.root, options);
  WriteFindings(out, explanation, options);
  out << '\n'
      << options.style(report::ToneOf(explanation.verdict), VerdictText(explanation)) << '\n';
  const std::string trouble = TroubleText(explanation.root);
  if (!trouble.empty()) out << options.style(Tone::kCaution, trouble) << '\n';
  const bool shows_ages = !trouble.empty() || !explanation.findings.empty();
  if (shows_ages && explanation.now_source == verify::NowSource::kNewestEvent) {
    out << options.style(Tone::kQuiet, report::AgesAsOf(explanation.now)) << '\n';
  }
  for (const std::string& gap : report::GapTexts(explanation.gaps)) {
    out << options.style(Tone::kQuiet, fmt::format("Not checked: {}.", gap)) << '\n';
  }
}

}  // namespace truestatus::explain
