#include "capture/capture.h"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "base/text.h"
#include "cli/examine_flags.h"
#include "cli/terminal.h"
#include "report/words.h"

namespace truestatus::cli {
namespace {

struct CaptureFlags {
  std::vector<std::string> arguments;  // FILE, then what to judge.
  ScopeFlags scope;
  JudgingFlags judging;
  ConnectionFlags connection;
  std::vector<std::string> api_servers;
};

void PrintCaptured(const std::string& path, const verify::Report& result) {
  const bool to_stdout = path == "-";
  std::ostream& out = to_stdout ? std::cerr : std::cout;
  out << "Captured" << (to_stdout ? "" : " to " + Printable(path)) << ": " << report::Tally(result)
      << ".\n";
  for (const std::string& gap : report::GapTexts(result.gaps)) {
    out << "Not checked: " << Printable(gap) << ".\n";
  }
  out << "It holds names, labels, addresses and statuses, but no env values, commands or Secrets.\n"
      << "Read it with: " << ProgramName() << " check --from "
      << (to_stdout ? "FILE" : Printable(ShellWord(path))) << '\n';
}

// Whether check would take it for what to judge. One that is named as captures are is a file.
bool NamesObjects(const std::string& argument) {
  if (argument.ends_with(".gz") || argument.ends_with(".capture")) return false;
  const auto split = SplitArguments(std::span(&argument, 1));
  return split && std::ranges::all_of(*split, [](const TypeAndName& object) {
           return model::KindSpelled(object.type).has_value();
         });
}

Result<ExitCode> RunCapture(CaptureFlags& flags) {
  if (flags.arguments.empty() || flags.arguments.front().empty()) {
    return Misuse("capture needs a file to write", "",
                  "name one: " + ProgramName() + " capture -A cluster.capture.gz");
  }
  const std::string& path = flags.arguments.front();
  if (NamesObjects(path)) {
    return Misuse("capture needs a file to write", fmt::format("'{}' names objects", path),
                  fmt::format("put the file first, as in '{} capture out.capture.gz {}'; for a "
                              "file of that name, write ./{}",
                              ProgramName(), Join(flags.arguments, " "), path));
  }
  flags.scope.arguments.assign(flags.arguments.begin() + 1, flags.arguments.end());
  const Result<kube::Client> client = flags.connection.Connect();
  RETURN_IF_ERROR(client);
  const Result<verify::Scope> scope = flags.scope.ToScope(client->config().ns);
  RETURN_IF_ERROR(scope);

  ProgressLine progress;
  const Result<verify::Examination> examination =
      capture::Write(*client,
                     {.scope = *scope,
                      .grace = flags.judging.ToOptions().grace,
                      .ignores = flags.judging.ignores,
                      .progress = progress.callback(),
                      .api_servers = flags.api_servers,
                      .always_read_blockers = true},
                     path);
  progress.Clear();
  RETURN_IF_ERROR(examination);
  PrintCaptured(path, examination->report);
  return ExitCode::kOk;
}

Command DefineCapture() {
  const auto flags = std::make_shared<CaptureFlags>();
  Command command{
      .name = "capture",
      .summary = "Save what check needs, without secrets, for a bug report.",
      .details =
          "It runs a live check and writes what that read to one gzipped file, whole or not at "
          "all; - is standard output. It replaces no file but an earlier capture. `check --from "
          "FILE` then gives the same verdicts anywhere. "
          "The file holds no env values, commands, arguments, Secrets or free-form annotations.\n\n"
          "It exits 0 once the file is written, whatever the verdicts, and otherwise 2.",
      .examples = {"capture -A cluster.capture.gz", "capture web.capture.gz -n shop deploy/web"},
      .run = [flags] { return RunCapture(*flags); }};
  command.Arguments("FILE [TYPE[/NAME]...]", flags->arguments,
                    "The file to write, and then what to judge, as for check.");
  flags->judging.AddTo(command);
  flags->scope.AddNamespaceTo(command);
  flags->scope.AddAllNamespacesTo(command);
  flags->scope.AddSelectorTo(command);
  flags->scope.AddManifestsTo(command);
  command.Option("--apiserver", "URL", flags->api_servers,
                 "Probe this API server's caches, not those that the cluster names. Repeatable.");
  flags->connection.AddTo(command);
  return command;
}

const Verb kCaptureVerb(8, DefineCapture);

}  // namespace
}  // namespace truestatus::cli
