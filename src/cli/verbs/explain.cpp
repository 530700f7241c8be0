#include <fmt/core.h>

#include <iostream>

#include "base/json.h"
#include "base/text.h"
#include "cli/examine_flags.h"
#include "cli/terminal.h"
#include "explain/output.h"
#include "report/words.h"

namespace truestatus::cli {
namespace {

struct ExplainFlags {
  ExamineFlags examine{.request = {.always_read_blockers = true}};
  std::string format;
  bool expand = false;
  bool strict = false;
};

Result<model::ObjectKey> TheOnePicked(const Examined& examined) {
  const std::vector<model::ObjectKey> picked =
      verify::Picked(examined.examination.cluster, examined.scope);
  if (picked.size() == 1) return picked.front();
  if (picked.empty()) {
    return Fail({ErrorCode::kNotFound, "there is nothing to explain", "no object matches",
                 "check the type, -n and -l"});
  }
  std::vector<std::string> names;
  for (const model::ObjectKey& key : picked) names.push_back(report::Subject(key));
  return Misuse(fmt::format("'explain' takes one object, but {} match", picked.size()),
                "they are " + NameSome(names, 5),
                "name one as TYPE/NAME, and its namespace with -n");
}

ExitCode ExitCodeOf(const explain::Explanation& explanation, bool strict) {
  using verify::Verdict;
  if (explanation.verdict == Verdict::kWrong) return ExitCode::kWrong;
  if (explanation.judged == 0 && !explanation.gaps.empty()) return ExitCode::kCannotRun;
  const bool unsure =
      explanation.verdict == Verdict::kSuspect || explanation.verdict == Verdict::kUnknown;
  return strict && unsure ? ExitCode::kUnsure : ExitCode::kOk;
}

Result<ExitCode> RunExplain(const ExplainFlags& flags) {
  if (flags.examine.scope.arguments.empty() && flags.examine.scope.manifests.empty()) {
    return Misuse("'explain' needs an object", "", "name one as TYPE/NAME, such as deploy/web");
  }
  const Result<Examined> examined = Examine(flags.examine);
  RETURN_IF_ERROR(examined);
  const Result<model::ObjectKey> object = TheOnePicked(*examined);
  RETURN_IF_ERROR(object);
  const auto& [cluster, options, sightings, report] = examined->examination;
  const explain::Explanation explanation =
      explain::Explain({cluster, options, sightings}, *object, !flags.expand);
  if (flags.format == "text") {
    explain::WriteText(std::cout, explanation, StdoutOptions(examined->origin));
  } else {
    PrintDocument(explain::ToJson(explanation), flags.format);
  }
  return ExitCodeOf(explanation, flags.strict);
}

Command DefineExplain(ExplainFlags& flags) {
  Command command{
      .name = "explain",
      .summary = "Show the chain under one object, and why each pod is not counted.",
      .details =
          "Exits 0 if no status in the tree is wrong, however unhealthy the pods are; 1 if "
          "one is; 2 if nothing could be judged; and with --strict, 3 if something is "
          "suspect or unknown.",
      .examples = {"explain deploy/web", "explain svc/web -n shop -o json",
                   "explain sts/db -n shop --from cluster.json"}};
  AddOutputFlag(command, flags.format);
  command.Switch("--expand", flags.expand, "Show every pod, and fold none that are alike.");
  command.Switch("--strict", flags.strict, kStrictHelp);
  flags.examine.AddTo(command);
  return command;
}

const Verb kExplainVerb(2, DefineExplain, RunExplain);

}  // namespace
}  // namespace truestatus::cli
