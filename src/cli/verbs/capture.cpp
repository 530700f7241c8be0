#include "capture/capture.h"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "base/text.h"
#include "cli/examine_flags.h"
#include "report/words.h"

namespace truestatus::cli {
namespace {

struct CaptureFlags {
  std::vector<std::string> arguments;  // FILE, then what to judge.
  ExamineFlags examine{.request = {.always_read_blockers = true}};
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
  const auto split = ScopeFlags{.arguments = {argument}}.Named();
  return split && std::ranges::all_of(*split, [](const NamedObject& object) {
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
  flags.examine.scope.arguments.assign(flags.arguments.begin() + 1, flags.arguments.end());
  const Result<Examined> examined =
      Examine(flags.examine, [&](const kube::Client& client, const live::Request& request) {
        return capture::Write(client, request, path);
      });
  RETURN_IF_ERROR(examined);
  PrintCaptured(path, examined->examination.report);
  return ExitCode::kOk;
}

Command DefineCapture(CaptureFlags& flags) {
  Command command{
      .name = "capture",
      .summary = "Save what check needs, without secrets, for a bug report.",
      .details =
          "It runs a live check and writes what that read to one gzipped file, whole or not at "
          "all; - is standard output. It replaces no file but an earlier capture. `check --from "
          "FILE` then gives the same verdicts anywhere. "
          "The file holds no env values, commands, arguments, Secrets or free-form annotations.\n\n"
          "It exits 0 once the file is written, whatever the verdicts, and otherwise 2.",
      .examples = {"capture -A cluster.capture.gz", "capture web.capture.gz -n shop deploy/web"}};
  flags.examine.AddLiveTo(command);
  command.Arguments("FILE [TYPE[/NAME]...]", flags.arguments,
                    "The file to write, and then what to judge, as for check.");
  return command;
}

const Verb kCaptureVerb(8, DefineCapture, RunCapture);

}  // namespace
}  // namespace truestatus::cli
