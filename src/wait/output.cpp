#include "wait/output.h"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>
#include <set>

#include "base/json.h"
#include "base/text.h"
#include "report/json.h"
#include "report/markup.h"
#include "report/words.h"
#include "report/wrap.h"

namespace truestatus::wait {
namespace {

using explain::State;
using report::Tone;

constexpr size_t kLongestMessage = 600;
constexpr size_t kWidestName = 48;

Tone ToneOf(State state) {
  constexpr std::array kTones{Tone::kGood, Tone::kCaution, Tone::kPlain, Tone::kBad};
  return kTones[static_cast<size_t>(state)];
}

std::string AgeOf(Duration time) { return FormatAge(std::chrono::round<Seconds>(time)); }

int64_t CountOf(std::span<const Row> rows, State state) {
  return std::ranges::count(rows, state, [](const Row& row) { return row.standing.state; });
}

// "1 failed, 9 done"
std::string TallyOf(std::span<const Row> rows) {
  std::vector<std::string> parts;
  for (const State state : {State::kFailed, State::kWaiting, State::kUnknown, State::kDone}) {
    if (const int64_t count = CountOf(rows, state))
      parts.push_back(fmt::format("{} {}", count, Name(state)));
  }
  return parts.empty() ? "there is no such object" : Join(parts, ", ");
}

// Names objects with their namespace only if there are several, and lines them up.
class Lines {
 public:
  Lines(std::span<const Row> rows, report::Style style) : style_(style) {
    std::set<std::string_view> namespaces;
    for (const Row& row : rows) {
      if (!row.key.ns.empty()) namespaces.insert(row.key.ns.view());
    }
    several_ = namespaces.size() > 1;
    for (const Row& row : rows) width_ = std::clamp(NameOf(row.key).size(), width_, kWidestName);
  }

  std::string NameOf(const model::ObjectKey& key) const {
    if (key.name.empty()) return std::string(key.kind->plural);
    return several_ ? report::Subject(key) : key.str();
  }

  std::string operator()(const Row& row, size_t columns = kLongestMessage) const {
    const std::string state = fmt::format("{:8}", Name(row.standing.state));
    std::string rest = fmt::format("{:{}}  {}", NameOf(row.key), width_, row.standing.message());
    std::ranges::replace(rest, '\n', ' ');
    return style_(ToneOf(row.standing.state), state) + " " +
           report::Shorten(Printable(rest), std::max<size_t>(columns, 20) - state.size() - 2);
  }

 private:
  report::Style style_;
  bool several_ = false;
  size_t width_ = 0;
};

std::vector<Row> WorstFirst(std::span<const Row> rows) {
  std::vector<Row> sorted(rows.begin(), rows.end());
  std::ranges::stable_sort(sorted, std::greater(),
                           [](const Row& row) { return row.standing.state; });
  return sorted;
}

std::string Headline(const Outcome& outcome) {
  constexpr std::array kWords{"Done", "Cannot tell", "Not done", "Failed"};
  const bool late = outcome.timed_out && outcome.state() == State::kWaiting;
  return fmt::format(
      "{}{}: {}{}.", late ? "Timed out" : kWords[static_cast<size_t>(outcome.state())],
      outcome.took > Duration{0} ? " after " + AgeOf(outcome.took) : "", TallyOf(outcome.rows),
      outcome.hold_unmet ? ", but not for as long as --hold" : "");
}

}  // namespace

void Display::Show(std::span<const Row> rows, Duration elapsed, Screen screen) {
  const Lines line(rows, style_);
  std::string text;
  if (screen.lines == 0) {
    for (const Row& row : rows) {
      const std::string gist = std::string(Name(row.standing.state)) + row.standing.summary;
      if (std::exchange(told_[row.key], gist) == gist) continue;
      text += fmt::format("{:>6}  {}\n", AgeOf(elapsed), line(row));
    }
    out_ << text << std::flush;
    return;
  }
  // A line that wraps or scrolls away could not be taken back.
  const size_t room = std::max<size_t>(screen.lines, 3) - 2;
  const std::vector<Row> shown =
      rows.size() > room ? WorstFirst(rows) : std::vector(rows.begin(), rows.end());
  for (const Row& row : std::span(shown).first(std::min(room, shown.size()))) {
    text += line(row, screen.columns) + "\n";
  }
  text += style_(Tone::kQuiet, report::Shorten(AgeOf(elapsed) + ": " + TallyOf(rows),
                                               std::max<size_t>(screen.columns, 20) - 1)) +
          "\n";
  if (text == drawn_) return;
  Clear();
  out_ << (drawn_ = text) << std::flush;
}

void Display::Note(const std::string& text, Duration elapsed) {
  Clear();
  out_ << fmt::format("{:>6}  {} {}\n", AgeOf(elapsed), style_(Tone::kCaution, "note    "),
                      Printable(text));
}

void Display::Clear() {
  if (!drawn_.empty()) out_ << fmt::format("\r\x1b[{}A\x1b[J", std::ranges::count(drawn_, '\n'));
  drawn_.clear();
}

void WriteText(std::ostream& out, const Outcome& outcome, report::Style style, bool all) {
  std::vector<Row> shown = WorstFirst(outcome.rows);
  std::erase_if(shown, [&](const Row& row) {
    return !all && row.standing.state == State::kDone && !row.standing.status_behind;
  });
  const Lines line(all ? outcome.rows : shown, style);
  for (const Row& row : shown) out << line(row) << '\n';
  out << style(ToneOf(outcome.state()), Headline(outcome)) << '\n';
}

void WriteAsKubectl(std::ostream& out, std::ostream& err, const Outcome& outcome) {
  for (const Row& row : outcome.rows) {
    const model::KindInfo& kind = *row.key.kind;
    const std::string name = Printable(row.key.name.view());
    const explain::Standing& standing = row.standing;
    if (standing.state == State::kDone && !outcome.hold_unmet) {
      if (standing.code == "not-found" || standing.code == "not-read") continue;
      out << Printable(model::KindAndGroup(Lowercase(kind.name), kind.api_version)) << '/' << name
          << " condition met\n";
    } else if (standing.code == "no-match") {
      err << "error: no matching resources found\n";
    } else if (outcome.timed_out && standing.state != State::kUnknown) {
      err << (outcome.rows.size() - CountOf(outcome.rows, State::kDone) > 1 ? "" : "error: ")
          << "timed out waiting for the condition on " << Printable(kind.plural) << '/' << name
          << '\n';
    }
  }
}

Json ToJson(const Outcome& outcome) {
  const auto seconds = [](Duration time) { return std::chrono::round<Seconds>(time).count(); };
  Json json = report::Document("WaitResult");
  json["state"] = Name(outcome.state());
  json["timedOut"] = outcome.timed_out;
  json["seconds"] = seconds(outcome.took);
  json["objects"] = Json::array();
  for (const auto& [key, standing, at] : outcome.rows) {
    Json object = report::ToJson(verify::ObjectRef{key});
    object.erase("uid");
    json["objects"].push_back(
        {{"object", std::move(object)},
         {"state", Name(standing.state)},
         {"verified", standing.verified},
         {"seconds", seconds(standing.state == State::kWaiting ? outcome.took : at)},
         {"reason", {{"code", standing.code}, {"message", standing.message()}}}});
  }
  return json;
}

void WriteJunit(std::ostream& out, const Outcome& outcome,
                const std::optional<report::Origin>& origin) {
  // What was still under way when another object failed has not failed itself.
  const bool cut_short =
      outcome.state() == State::kFailed && !outcome.timed_out && outcome.took > Duration{0};
  const auto seconds = [](Duration time) { return static_cast<double>(time.count()) / 1000; };
  std::string cases;
  std::unordered_map<std::string_view, int> counts;
  for (const auto& [key, standing, at] : outcome.rows) {
    const State state = outcome.hold_unmet ? State::kWaiting : standing.state;
    const std::string_view tag = state == State::kDone                   ? ""
                                 : state == State::kUnknown              ? "error"
                                 : state == State::kWaiting && cut_short ? "skipped"
                                                                         : "failure";
    ++counts[tag];
    cases += fmt::format(
        R"(    <testcase classname="truestatus.wait" name="{}" time="{:.3f}")",
        report::Escaped(key.name.empty() ? std::string(key.kind->plural) : report::Subject(key)),
        seconds(state == State::kWaiting ? outcome.took : at));
    cases +=
        tag.empty()
            ? "/>\n"
            : fmt::format(
                  ">\n      <{} message=\"{}: {}\"/>\n    </testcase>\n", tag, Name(state),
                  report::Escaped(outcome.hold_unmet ? Headline(outcome) : standing.message()));
  }
  const std::string totals =
      fmt::format(R"(name="truestatus wait" tests="{}" failures="{}" errors="{}" time="{:.3f}")",
                  outcome.rows.size(), counts["failure"], counts["error"], seconds(outcome.took));
  out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      << fmt::format("<testsuites {0}>\n  <testsuite {0} skipped=\"{1}\"{2}>\n", totals,
                     counts["skipped"],
                     origin ? " hostname=\"" + report::Escaped(origin->Name()) + "\"" : "")
      << cases << "  </testsuite>\n</testsuites>\n";
}

}  // namespace truestatus::wait
