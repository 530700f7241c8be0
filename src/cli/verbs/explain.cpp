
#include <iostream>
#include <optional>

#include "base/json.h"
#include "cli/crash_log.h"
#include "cli/fleet.h"
#include "cli/terminal.h"
#include "explain/output.h"
#include "report/outcome.h"
#include "report/words.h"
#include "triage/gather.h"
#include "triage/output.h"

namespace truestatus::cli {
namespace {

struct ExplainFlags {
  ExamineFlags examine{.request = {.always_read_blockers = true}};
  std::string format;
  bool expand = false;
  bool strict = false;
  bool logs = true;
};

// Empty unless the arguments name one object, and only one has that name.
std::optional<model::ObjectKey> TheOneNamed(const ScopeFlags& flags, const Examined& examined) {
  const std::vector<verify::Target>& targets = examined.scope.targets;
  if (flags.arguments.empty() || targets.size() != 1 || targets.front().name.empty()) return {};
  const std::vector<model::ObjectKey> picked =
      verify::Picked(examined.examination.cluster, examined.scope);
  return picked.size() == 1 ? std::optional(picked.front()) : std::nullopt;
}

std::vector<explain::Crash> CrashesIn(const triage::Summary& summary) {
  std::vector<explain::Crash> crashes;
  for (const triage::Cause& cause : summary.causes) {
    if (cause.crash) crashes.push_back(*cause.crash);
  }
  return crashes;
}

fleet::Answer ExplainMany(const ExplainFlags& flags, Examined& examined,
                          const std::string& format) {
  const triage::Summary summary =
      examined.client
          ? triage::SummarizeLive(*examined.client, examined.examination, examined.scope)
          : triage::Summarize(examined.examination, examined.scope);
  const triage::View view{summary, examined.examination.cluster, examined.examination.report,
                          examined.origin};
  const report::Outcome outcome = report::OutcomeOf(view.report);
  if (outcome == report::Outcome::kNothingJudged && summary.causes.empty() && summary.well == 0 &&
      summary.under_way.empty()) {
    return {.error = NothingJudged(examined)};
  }
  if (format == "text") {
    triage::WriteText(std::cout, view, StdoutOptions(examined.origin), flags.expand);
    report::WriteOrigin(std::cout, StdoutOptions(examined.origin));
  } else if (format == "html") {
    triage::WriteHtml(std::cout, view);
  } else {
    PrintDocument(triage::ToJson(view), format, examined.origin);
  }
  std::cout.flush();
  if (flags.logs && examined.client)
    ShowCrashLogs(*examined.client, CrashesIn(summary), /*lines=*/5, report::Subject);
  const bool doubt = outcome != report::Outcome::kClean || !summary.unknown.empty();
  if (outcome == report::Outcome::kWrong)
    return {fleet::State::kWrong, report::Headline(view.report) + ". " + view.Headline()};
  const bool sure = !doubt && summary.under_way.empty() && summary.gaps.empty();
  return {!summary.causes.empty() ? fleet::State::kUnwell
          : sure                  ? fleet::State::kOk
                                  : fleet::State::kUnsure,
          view.Headline(), doubt};
}

fleet::Answer ExplainOne(const ExplainFlags& flags, const Examined& examined,
                         const model::ObjectKey& object) {
  using verify::Verdict;
  const auto& [cluster, options, sightings, report] = examined.examination;
  explain::Explanation explanation =
      explain::Explain({cluster, options, sightings}, object, !flags.expand);
  if (examined.origin) AimAdvice(explanation.findings, *examined.origin);
  if (flags.format == "text") {
    explain::WriteText(std::cout, explanation, StdoutOptions(examined.origin));
    report::WriteOrigin(std::cout, StdoutOptions(examined.origin));
  } else {
    PrintDocument(explain::ToJson(explanation), flags.format, examined.origin);
  }
  if (explanation.verdict == Verdict::kWrong) return {fleet::State::kWrong};
  if (explanation.judged == 0 && !explanation.gaps.empty()) return {fleet::State::kUnchecked};
  const bool doubt =
      explanation.verdict == Verdict::kSuspect || explanation.verdict == Verdict::kUnknown;
  return {.state = doubt ? fleet::State::kUnsure : fleet::State::kOk, .doubt = doubt};
}

Result<ExitCode> RunExplain(const ExplainFlags& flags) {
  const auto conclude = [&](Examined& examined, const std::string& format) {
    const std::optional<model::ObjectKey> object = TheOneNamed(flags.examine.scope, examined);
    return object && format != "html" && !flags.examine.is_fleet()
               ? ExplainOne(flags, examined, *object)
               : ExplainMany(flags, examined, format);
  };
  return ExamineAndReport(flags.examine, flags.format, flags.strict, conclude,
                          [](const verify::Report& blank) {
                            const triage::Summary nothing;
                            return triage::ToJson(triage::View{nothing, model::Cluster(), blank});
                          });
}

Command DefineExplain(ExplainFlags& flags) {
  Command command{
      .name = "explain",
      .summary = "Say what is unwell and why, or show the chain under one object.",
      .details =
          "With TYPE/NAME it shows the tree under that object. Otherwise it lists what is not "
          "done, by root cause.\n\n"
          "Exits 0 if no status is wrong, however unhealthy the pods are; 1 if "
          "one is; 2 if nothing could be judged; and with --strict, 3 if something is "
          "suspect or unknown. Several contexts always get the list, and one that could not be "
          "checked makes it 3 even without --strict.",
      .examples = {"explain -A", "explain deploy/web", "explain svc/web -n shop -o json",
                   "explain sts/db -n shop --from cluster.json"}};
  AddOutputFlag(command, flags.format).choices.emplace_back("html");
  command.Switch("--expand", flags.expand, "Show every pod and every cause, and fold none.");
  command.Switch("--logs", flags.logs,
                 "Show the end of a crashed container's log. Turn it off with =false.");
  command.Switch("--strict", flags.strict, kStrictHelp);
  flags.examine.AddTo(command);
  AddFleetFlags(command, flags.examine);
  return command;
}

const Verb kExplainVerb(2, DefineExplain, RunExplain);

}  // namespace
}  // namespace truestatus::cli
