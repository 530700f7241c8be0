#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ostream>

#include "base/text.h"
#include "repair/output.h"
#include "report/layout.h"
#include "report/outcome.h"
#include "report/words.h"

namespace truestatus::repair {
namespace {

using report::Sentence;
using report::Tone;

// Entries that have had or would have a write are all shown. The others can be thousands.
constexpr size_t kMostIdleEntries = 20;

std::string OutcomeText(const Entry& entry) {
  if (entry.took) {
    return fmt::format("Right {:.1f}s after the write, and {}.",
                       std::chrono::duration<double>(*entry.took).count(), entry.reason);
  }
  if (entry.outcome == Outcome::kNotRepaired) return Sentence("not repaired: " + entry.reason);
  if (entry.outcome == Outcome::kAdviceOnly) return Sentence("advice only: " + entry.reason);
  return Sentence(entry.reason);
}

std::string ResultTally(const Run& run) {
  constexpr std::array<std::pair<Outcome, std::string_view>, 4> kWords{
      {{Outcome::kRepaired, "repaired"},
       {Outcome::kResolved, "resolved"},
       {Outcome::kNotRepaired, "not repaired"},
       {Outcome::kAdviceOnly, "advice only"}}};
  std::vector<std::string> parts;
  for (const auto& [outcome, word] : kWords) {
    const auto count = std::ranges::count(run.entries, outcome, &Entry::outcome);
    if (count > 0) parts.push_back(fmt::format("{} {}", count, word));
  }
  return fmt::format("{}; {} made.", Join(parts, ", "), Count(run.writes, "write"));
}

std::string PlanTally(const Run& run, bool live) {
  const auto count = [&](Approach approach) {
    return std::ranges::count(run.entries, approach,
                              [](const Entry& entry) { return entry.remedy.approach; });
  };
  std::vector<std::string> parts;
  for (const auto& [approach, words] : {std::pair{Approach::kWrite, "with steps to try"},
                                        {Approach::kBlocked, "blocked"},
                                        {Approach::kAdvice, "advice only"}}) {
    if (count(approach) > 0) parts.push_back(fmt::format("{} {}", count(approach), words));
  }
  std::string text =
      fmt::format("{} wrong: {}. Nothing was written.", run.entries.size(), Join(parts, ", "));
  if (count(Approach::kWrite) == 0) return text;
  return text + (live ? " Add --apply to carry this out."
                      : " To carry this out, run it on the live cluster, without --from.");
}

class RunWriter {
 public:
  RunWriter(std::ostream& out, const Run& run, const report::TextOptions& options)
      : layout_(out, options.style, options.width), run_(run), origin_(options.origin) {}

  void Entries() {
    size_t idle = 0;
    for (const Entry& entry : run_.entries) {
      const bool is_idle = run_.applied ? entry.attempts.empty() : entry.remedy.steps.empty();
      if (!is_idle || ++idle <= kMostIdleEntries) Block(entry);
    }
    if (idle <= kMostIdleEntries) return;
    layout_.Body(
        fmt::format("and {} more with no write; -o json lists all", idle - kMostIdleEntries));
    layout_.Blank();
  }

  void Summary() {
    const verify::Report& last = run_.report;
    for (const verify::Incident& incident : last.incidents) {
      if (!incident.findings.empty()) continue;
      layout_.Head(Tone::kBad, "OUTAGE", incident.summary);
      layout_.Row("advice", incident.advice);
    }
    for (const model::StaleCache& cache : last.stale_caches) {
      if (last.Find(verify::CauseKind::kEtcdRestored) != nullptr) break;
      layout_.Head(Tone::kBad, "STALE", report::StaleCacheText(cache));
    }
    if (run_.entries.empty()) {
      layout_.Paragraph(report::Headline(last) + ". Nothing was written.", Tone::kStrong);
    } else {
      layout_.Paragraph(run_.applied ? ResultTally(run_) : PlanTally(run_, origin_.has_value()),
                        Tone::kStrong);
    }
    if (const size_t doubtful =
            last.count(verify::Verdict::kSuspect) + last.count(verify::Verdict::kSettling)) {
      layout_.Paragraph(fmt::format(
          "Left alone: {} suspect or settling. Only what is wrong is repaired.", doubtful));
    }
    for (const std::string& gap : report::GapTexts(last.gaps)) {
      layout_.Paragraph("Not checked: " + gap + ".");
    }
  }

 private:
  void Block(const Entry& entry) {
    const verify::Finding& finding = entry.remedy.finding;
    const std::string rule = fmt::format("[{}]", finding.rule);
    if (entry.ended()) {
      layout_.Head(Tone::kGood, Name(entry.outcome), report::Subject(finding.object.key), rule);
    } else {
      layout_.Head(Tone::kBad, "WRONG", report::Statement(finding), rule);
    }
    if (run_.applied) {
      Attempts(entry);
    } else {
      Steps(entry.remedy.steps);
    }
    if (!entry.ended()) WayForward(entry);
    layout_.Blank();
  }

  void Attempts(const Entry& entry) {
    if (entry.ended()) layout_.Row("was", entry.remedy.finding.summary);
    for (const Attempt& attempt : entry.attempts) {
      layout_.Row("write", AttemptText(attempt));
      if (!attempt.evidence.empty()) {
        layout_.Row("evidence", Sentence(Join(attempt.evidence, "; ")));
      }
    }
    layout_.Row("result", OutcomeText(entry));
  }

  void Steps(std::span<const Step> steps) {
    for (size_t i = 0; i < steps.size(); ++i) {
      const Step& step = steps[i];
      layout_.Row(fmt::format("step {}", i + 1),
                  (i == 0 ? "" : "if it is still wrong, ") + Describe(step));
      layout_.Row("why", step.why);
      layout_.Row("safety", SafetyOf(step));
      if (!origin_) continue;
      layout_.Command("kubectl", KubectlCommand(step, run_.report.now, origin_->flags));
      const auto same = [&](const Step& earlier) { return earlier.object == step.object; };
      if (std::ranges::any_of(steps.first(i), same)) {
        layout_.Row("", "After the step above, put the object's new resourceVersion in it.");
      }
    }
  }

  void WayForward(const Entry& entry) {
    const verify::Finding& finding = entry.remedy.finding;
    if (entry.remedy.approach == Approach::kBlocked && finding.cause) {
      layout_.Row("blocked", Sentence(finding.cause->summary));
      layout_.Row("next", Sentence(finding.cause->remedy));
      layout_.Row("then", "Run repair again, which nudges whatever is still wrong.");
      return;
    }
    if (!entry.next_step.empty()) return layout_.Row("next", Sentence(entry.next_step));
    if (entry.remedy.needs_write_ready) {
      layout_.Row("or", "--write-ready sets its Ready condition, if its node gives the evidence.");
    }
    if (run_.applied || entry.remedy.steps.empty()) layout_.Row("advice", finding.advice);
  }

  report::Layout layout_;
  const Run& run_;
  std::optional<report::Origin> origin_;
};

}  // namespace

void WriteText(std::ostream& out, const Run& run, const report::TextOptions& options) {
  RunWriter writer(out, run, options);
  writer.Entries();
  writer.Summary();
}

std::string AttemptText(const Attempt& attempt) {
  constexpr std::array<std::string_view, 4> kFates{
      "written", "not written, as it had changed since it was judged", "refused",
      "no answer, so it may or may not be written"};
  std::string text =
      fmt::format("{} in {}: {}", Describe(attempt.step), attempt.step.object.key.ns.view(),
                  kFates[static_cast<size_t>(attempt.fate)]);
  if (attempt.fate == Fate::kWritten && attempt.error) {
    text += ", but it left no Event: " + attempt.error->cause;
  }
  return text;
}

}  // namespace truestatus::repair
