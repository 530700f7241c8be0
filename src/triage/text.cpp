#include <fmt/core.h>

#include <algorithm>
#include <ostream>
#include <span>

#include "base/text.h"
#include "explain/warnings.h"
#include "report/words.h"
#include "report/wrap.h"
#include "triage/output.h"

namespace truestatus::triage {
namespace {

using report::Tone;

constexpr size_t kMostInFull = 15;
constexpr size_t kMostInBrief = 15;
constexpr size_t kMostHeld = 5;
constexpr size_t kMostGaps = 4;
constexpr size_t kLongestDetail = 260;
constexpr size_t kIndent = 12;

// "a; b and 3 more". What is in `ns` goes without it.
std::string SomeThings(const View& view, std::span<const Thing> things, size_t most,
                       model::Symbol ns = {}) {
  std::vector<std::string> names;
  for (Thing thing : things.first(std::min(things.size(), most))) {
    const model::Symbol its = thing.key.ns;
    if (its == ns) thing.key.ns = {};
    if (its != ns) ns = {};
    names.push_back(view.Name(thing));
  }
  return Join(names, "; ") +
         (things.size() > most ? fmt::format("; and {} more", things.size() - most) : "");
}

std::string TruthText(const verify::Report& report) {
  const size_t wrong = report.count(verify::Verdict::kWrong);
  const size_t suspect = report.count(verify::Verdict::kSuspect);
  if (wrong + suspect > 0)
    return fmt::format("Of the statuses, {} wrong and {} suspect: see `check`.", wrong, suspect);
  if (report.failed()) return "The control plane has a fault: see `check`.";
  if (report.count(verify::Verdict::kOk) == 0) return "No status could be checked.";
  return report.count(verify::Verdict::kSettling) > 0
             ? "No status is wrong, though some are still settling."
             : "Every status that could be checked is true.";
}

class CauseWriter {
 public:
  CauseWriter(std::ostream& out, const View& view, const report::TextOptions& options)
      : out_(out),
        view_(view),
        style_(options.style),
        width_(std::max<size_t>(options.width, 50)) {}

  // It stays on one line, so that grep finds it whole.
  void Title(const Cause& cause) {
    const std::string title = report::Shorten(view_.Title(cause), kLongestDetail);
    out_ << style_(cause.impact <= Impact::kDown ? Tone::kBad : Tone::kStrong, title);
    const std::string age = view_.Age(cause);
    const size_t used = report::Columns(Printable(title)) + age.size();
    if (!age.empty())
      out_ << std::string(std::max(width_, used + 2) - used, ' ') << style_(Tone::kQuiet, age);
    out_ << '\n';
  }

  void Body(const Cause& cause, bool expand) {
    Row("detail", report::Shorten(cause.detail, expand ? SIZE_MAX : kLongestDetail));
    Row("holds up", SomeThings(view_, cause.holds, expand ? SIZE_MAX : kMostHeld, cause.object.ns));
    // Otherwise the rows above have named every link.
    const auto is_unnamed = [&](const model::ObjectKey& link) {
      return link.kind != model::Pod::kKind && link != cause.object &&
             std::ranges::count(cause.holds, link, &Thing::key) == 0;
    };
    if (std::ranges::any_of(cause.chain, is_unnamed)) {
      std::vector<std::string> links;
      for (const model::ObjectKey& link : cause.chain) links.push_back(link.str());
      Row("through", Join(links, " → "));
    }
    Row("next", cause.advice);
    if (const std::string command = view_.Command(cause); !command.empty()) {
      Label(cause.advice.empty() ? "next" : "");
      out_ << style_(Tone::kCommand, command) << '\n';
    }
  }

 private:
  void Label(std::string_view label) {
    out_ << style_(Tone::kQuiet, fmt::format("  {:{}}", label, kIndent - 2));
  }

  void Row(std::string_view label, std::string_view text) {
    if (text.empty()) return;
    for (const std::string& line : report::Wrap(text, width_ - kIndent)) {
      Label(std::exchange(label, ""));
      out_ << style_(Tone::kPlain, line) << '\n';
    }
  }

  std::ostream& out_;
  const View& view_;
  report::Style style_;
  size_t width_;
};

}  // namespace

std::string View::Headline() const {
  const std::string where = summary.ns.empty() ? "" : " in " + summary.ns;
  const size_t unwell = summary.unwell.size();
  if (unwell > 0) {
    return fmt::format("{} {} unwell{}, from {}.", Count(std::ssize(summary.unwell), "thing"),
                       unwell == 1 ? "is" : "are", where,
                       Count(std::ssize(summary.causes), "cause"));
  }
  if (!summary.causes.empty()) return "The control plane is unwell.";
  const bool sure = summary.unknown.empty() && summary.under_way.empty() && summary.gaps.empty() &&
                    summary.well > 0;
  return fmt::format("Nothing is {}unwell{}.", sure ? "" : "known to be ", where);
}

std::string View::Name(const model::ObjectKey& key) const {
  return key.ns == summary.ns ? key.str() : report::Subject(key);
}

std::string View::Name(const Thing& thing) const {
  return Name(thing.key) + (thing.glance.empty() ? "" : " " + thing.glance);
}

std::string View::Title(const Cause& cause) const {
  if (cause.object.name.empty()) return cause.summary;
  if (cause.code == "false-status") return Name(cause.object) + " " + cause.summary;
  return Name({cause.object, cause.glance}) + ": " + cause.summary;
}

std::string View::Age(const Cause& cause) const {
  return cause.since && cause.since < report.now ? "for " + explain::AgeOf(cause.since, report.now)
                                                 : "";
}

std::string View::Command(const Cause& cause) const {
  if (cause.kubectl.empty()) return "";
  std::string command = "kubectl";
  if (origin && !origin->flags.empty()) command += " " + origin->flags;
  for (const std::string& word : cause.kubectl) command += " " + ShellWord(word);
  return command;
}

std::vector<std::string> View::Closing() const {
  std::vector<std::string> lines;
  if (!summary.under_way.empty())
    lines.push_back(fmt::format("Under way: {}.", SomeThings(*this, summary.under_way, 3)));
  if (!summary.unknown.empty())
    lines.push_back(fmt::format("Cannot tell: {}.", SomeThings(*this, summary.unknown, 3)));
  const bool others = !lines.empty() || !summary.unwell.empty();
  lines.push_back(
      summary.well == 0
          ? TruthText(report)
          : fmt::format("{} {} well. {}",
                        Count(static_cast<int64_t>(summary.well), others ? "other" : "thing"),
                        summary.well == 1 ? "is" : "are", TruthText(report)));
  lines.insert(lines.end(), summary.notes.begin(), summary.notes.end());
  const std::vector<std::string> gaps = report::GapTexts(summary.gaps);
  for (const std::string& gap : std::span(gaps).first(std::min(gaps.size(), kMostGaps)))
    lines.push_back(fmt::format("Not checked: {}.", gap));
  if (gaps.size() > kMostGaps)
    lines.push_back(fmt::format("Not checked: {} more, in -o json.", gaps.size() - kMostGaps));
  for (const std::string& note : report.notes) lines.push_back(report::Sentence(note));
  if (summary.causes.empty()) lines.emplace_back(kDataPlane);
  if (report.now_source == verify::NowSource::kNewestEvent && others) {
    lines.push_back(report::AgesAsOf(report.now));
  }
  return lines;
}

void WriteText(std::ostream& out, const View& view, const report::TextOptions& options,
               bool expand) {
  const std::vector<Cause>& causes = view.summary.causes;
  out << options.style(causes.empty() ? Tone::kPlain : Tone::kStrong, view.Headline()) << '\n';
  CauseWriter writer(out, view, options);
  const size_t shown = expand ? causes.size() : std::min(causes.size(), kMostInFull + kMostInBrief);
  for (size_t at = 0; at < shown; ++at) {
    if (expand || at <= kMostInFull) out << '\n';
    writer.Title(causes[at]);
    if (expand || at < kMostInFull) writer.Body(causes[at], expand);
  }
  if (!expand && causes.size() > kMostInFull)
    out << fmt::format("--expand shows all {} causes in full.\n", causes.size());
  if (!causes.empty()) out << '\n';
  for (const std::string& line : view.Closing()) out << options.style(Tone::kPlain, line) << '\n';
}

}  // namespace truestatus::triage
