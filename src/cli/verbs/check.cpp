#include <fmt/core.h>

#include <iostream>
#include <unordered_set>

#include "base/json.h"
#include "base/text.h"
#include "cli/fleet.h"
#include "cli/names_output.h"
#include "cli/terminal.h"
#include "report/html.h"
#include "report/json.h"
#include "report/junit.h"
#include "report/outcome.h"
#include "report/words.h"
#include "triage/summary.h"

namespace truestatus::cli {
namespace {

struct CheckFlags {
  ExamineFlags examine;
  std::string format;
  bool strict = false;
};

// So that "No status is wrong" does not read as "all is well". Empty if it is.
std::string UnwellLine(const Examined& examined, const ExamineFlags& flags) {
  constexpr size_t kEnough = 100;  // To trace thousands would double the memory of a check.
  const triage::Summary summary = triage::Summarize(examined.examination, examined.scope, kEnough);
  std::unordered_set<model::ObjectKey> unwell(summary.unwell.begin(), summary.unwell.end());
  for (const verify::Finding& finding : examined.examination.report.findings) {
    unwell.erase(finding.object.key);
    for (const verify::Affected& affected : finding.affects) unwell.erase(affected.object.key);
  }
  if (unwell.empty()) return "";
  std::string command = (examined.origin ? examined.origin->program : ProgramName()) + " explain";
  if (examined.origin && !examined.origin->flags.empty()) command += " " + examined.origin->flags;
  if (!examined.scope.ns.empty()) command += " -n " + ShellWord(examined.scope.ns);
  if (examined.scope.ns.empty() && flags.from.empty()) command += " -A";
  for (const std::string& path : flags.from) command += " --from " + ShellWord(path);
  if (flags.now) command += " --now " + FormatTime(*flags.now);
  return fmt::format(
      "{} unwell under a status that is not wrong. To see why: {}",
      unwell.size() == 1
          ? report::Subject(*unwell.begin()) + " is"
          : fmt::format("{}{} things are", summary.unwell.size() < kEnough ? "" : "At least ",
                        unwell.size()),
      command);
}

void PrintReport(Examined& examined, const CheckFlags& flags, const std::string& format) {
  verify::Report& result = examined.examination.report;
  std::optional<report::Origin>& origin = examined.origin;
  if (format == "name") return PrintNames(examined);
  if (format == "json") return report::WriteJson(std::cout, result, origin);
  if (format == "yaml") return report::WriteYaml(std::cout, result, origin);
  if (format == "junit") return report::WriteJunit(std::cout, result, flags.strict, origin);
  if (origin && flags.examine.grace_given) {
    // Under another grace, a suggested command might not see what was found here.
    origin->flags += fmt::format("{}--grace {}s", origin->flags.empty() ? "" : " ",
                                 examined.examination.options.grace.count());
  }
  const std::string unwell = UnwellLine(examined, flags.examine);
  if (format == "html") {
    if (!unwell.empty()) result.notes.push_back(unwell);
    return report::WriteHtml(std::cout, result, origin);
  }
  const report::TextOptions options = StdoutOptions(origin);
  report::WriteText(std::cout, result, options);
  if (!unwell.empty()) std::cout << options.style(report::Tone::kCaution, unwell) << '\n';
}

Result<ExitCode> RunCheck(const CheckFlags& flags) {
  if (flags.format == "name") RETURN_IF_ERROR(RequireOneNamespace(flags.examine));
  const auto conclude = [&](Examined& examined, const std::string& format) -> fleet::Answer {
    PrintReport(examined, flags, format);
    const verify::Report& result = examined.examination.report;
    const report::Outcome outcome = report::OutcomeOf(result);
    if (outcome == report::Outcome::kNothingJudged) return {.error = NothingJudged(examined)};
    const bool doubt = outcome == report::Outcome::kUnsure;
    return {outcome == report::Outcome::kWrong ? fleet::State::kWrong
            : doubt                            ? fleet::State::kUnsure
                                               : fleet::State::kOk,
            report::BottomLine(result), doubt};
  };
  return ExamineAndReport(flags.examine, flags.format, flags.strict, conclude,
                          [](const verify::Report& blank) { return report::ToJson(blank); });
}

Command DefineCheck(CheckFlags& flags) {
  Command command{
      .name = "check",
      .summary = "Find the statuses that are wrong, in a live cluster or in a dump.",
      .details =
          "It only reads. An unhealthy workload whose status says so is ok: this looks for "
          "statuses that are false. A dump is checked in all its namespaces unless -n is given.\n\n"
          "It exits 0 if nothing is wrong, 1 if a status is wrong, a cache is stale or no "
          "controller manager is at work, 2 if it "
          "could not run or could judge nothing, and with --strict 3 if it cannot be sure. Of "
          "several contexts, one that could not be checked makes it 3 even without --strict.",
      .examples = {"check -A", "check -n shop deploy/web", "check --from must-gather.tar.gz",
                   "check -A --all-contexts", "check -A -o html > report.html"}};
  AddOutputFlag(command, flags.format).choices = {"text", "json", "yaml", "junit", "html", "name"};
  command.Switch("--strict", flags.strict, kStrictHelp);
  command.Switch("--nodes", flags.examine.nodes,
                 "Ask the nodes too: their truestatus agents, or else their kubelets.");
  flags.examine.AddTo(command);
  AddFleetFlags(command, flags.examine);
  return command;
}

const Verb kCheckVerb(1, DefineCheck, RunCheck);

}  // namespace
}  // namespace truestatus::cli
