#include <fmt/core.h>

#include <iostream>

#include "cli/examine_flags.h"
#include "cli/output_flag.h"
#include "cli/terminal.h"
#include "report/html.h"
#include "report/json.h"
#include "report/junit.h"
#include "report/outcome.h"

namespace truestatus::cli {
namespace {

struct CheckFlags {
  ExamineFlags examine;
  Format format = Format::kText;
};

void PrintReport(const Examined& examined, const CheckFlags& flags) {
  const verify::Report& result = examined.examination.report;
  switch (flags.format) {
    case Format::kText:
      return report::WriteText(std::cout, result, {StdoutStyle(), examined.origin, StdoutWidth()});
    case Format::kJson:
      return report::WriteJson(std::cout, result);
    case Format::kYaml:
      return report::WriteYaml(std::cout, result);
    case Format::kJunit:
      return report::WriteJunit(std::cout, result, flags.examine.judging.strict);
    case Format::kHtml:
      return report::WriteHtml(std::cout, result, examined.origin);
  }
}

Result<ExitCode> RunCheck(const CheckFlags& flags) {
  Result<Examined> examined = Examine(flags.examine);
  RETURN_IF_ERROR(examined);
  if (examined->origin && flags.examine.judging.grace_given) {
    // Under another grace, a suggested command might not see what was found here.
    std::string& carried = examined->origin->flags;
    carried += fmt::format("{}--grace {}s", carried.empty() ? "" : " ",
                           examined->examination.options.grace.count());
  }
  PrintReport(*examined, flags);
  switch (report::OutcomeOf(examined->examination.report)) {
    case report::Outcome::kWrong:
      return ExitCode::kWrong;
    case report::Outcome::kNothingJudged:
      return Fail(NothingJudged(*examined));
    case report::Outcome::kUnsure:
      return flags.examine.judging.strict ? ExitCode::kUnsure : ExitCode::kOk;
    case report::Outcome::kClean:
      break;
  }
  return ExitCode::kOk;
}

Command DefineCheck() {
  const auto flags = std::make_shared<CheckFlags>();
  Command command{
      .name = "check",
      .summary = "Find the statuses that are wrong, in a live cluster or in a dump.",
      .details =
          "It only reads. An unhealthy workload whose status says so is ok: this looks for "
          "statuses that are false. A dump is checked in all its namespaces unless -n is given.\n\n"
          "It exits 0 if nothing is wrong, 1 if a status is wrong, a cache is stale or no "
          "controller manager is at work, 2 if it "
          "could not run or could judge nothing, and with --strict 3 if it cannot be sure.",
      .examples = {"check -A", "check -n shop deploy/web", "check --from must-gather.tar.gz",
                   "check -A -o html > report.html"},
      .run = [flags] { return RunCheck(*flags); }};
  AddOutputFlag(command, flags->format,
                {Format::kText, Format::kJson, Format::kYaml, Format::kJunit, Format::kHtml});
  flags->examine.judging.AddStrictTo(command);
  command.Switch("--nodes", flags->examine.nodes,
                 "Ask the nodes too: their truestatus agents, or else their kubelets.");
  flags->examine.AddTo(command);
  return command;
}

const Verb kCheckVerb(1, DefineCheck);

}  // namespace
}  // namespace truestatus::cli
