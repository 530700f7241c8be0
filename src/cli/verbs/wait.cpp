#include <fmt/core.h>

#include <iostream>
#include <set>

#include "base/json.h"
#include "base/text.h"
#include "cli/crash_log.h"
#include "cli/kinds_flag.h"
#include "cli/terminal.h"
#include "cli/wait_flags.h"
#include "wait/gate.h"
#include "wait/output.h"

namespace truestatus::cli {
namespace {

using explain::State;

// Those of the objects that have failed come first.
std::vector<explain::Crash> CrashesIn(const wait::Outcome& outcome) {
  std::vector<explain::Crash> crashes;
  for (const State state : {State::kFailed, State::kWaiting}) {
    for (const wait::Row& row : outcome.rows) {
      if (row.standing.state == state && row.standing.crash) crashes.push_back(*row.standing.crash);
    }
  }
  return crashes;
}

// For each kind that says nothing which we can read.
void ShowHowToDeclare(const wait::Outcome& outcome) {
  std::set<model::Kind> told;
  for (const wait::Row& row : outcome.rows) {
    const model::Kind kind = row.key.kind;
    if (row.standing.state != State::kUnknown || !kind->custom ||
        (row.standing.code != "no-status" && row.standing.code != "unreadable") ||
        !told.insert(kind).second) {
      continue;
    }
    const kube::Resource resource = kube::ResourceOf(kind);
    std::cerr
        << Printable(fmt::format(
               "If a {} has nothing to wait for, put this in a file and give that to --kinds:",
               kind->name))
        << "\n  "
        << Printable(fmt::format("{{apiVersion: {}, kind: {}, plural: {}, {}passive: true}}",
                                 resource.api_version, kind->name, resource.plural,
                                 kind->namespaced ? "" : "scope: Cluster, "))
        << "\nOtherwise see whether its operator runs, or write 'done: TEST' in place of 'passive: "
           "true'.\n";
  }
}

ExitCode Conclude(const WaitFlags& flags, const wait::Outcome& outcome,
                  const std::optional<report::Origin>& origin = {}) {
  ShowHowToDeclare(outcome);
  if (flags.format == "junit") {
    wait::WriteJunit(std::cout, outcome, origin);
  } else if (flags.format != "text") {
    PrintDocument(wait::ToJson(outcome), flags.format, origin);
  } else if (flags.goals.empty()) {
    wait::WriteText(std::cout, outcome, StdoutOptions().style, !flags.examine.from.empty());
    report::WriteOrigin(std::cout, StdoutOptions(origin));
  } else {
    if (outcome.state() != State::kDone) wait::WriteText(std::cerr, outcome, StderrStyle(), false);
    wait::WriteAsKubectl(std::cout, std::cerr, outcome);
  }
  if (outcome.state() == State::kUnknown) return ExitCode::kUnsure;
  return outcome.state() == State::kDone ? ExitCode::kOk : ExitCode::kWrong;
}

Result<ExitCode> RunWait(const WaitFlags& flags) {
  auto read = flags.Read();
  RETURN_IF_ERROR(read);
  auto& [request, objects] = *read;
  if (!flags.examine.from.empty()) {
    ExamineFlags whole = flags.examine;
    whole.scope = {.all_namespaces = true};
    const Result<Examined> examined = Examine(whole);
    RETURN_IF_ERROR(examined);
    const auto& [cluster, options, sightings, report] = examined->examination;
    RETURN_IF_ERROR(flags.AddDumpedTargets(objects, cluster, request));
    return Conclude(flags,
                    wait::Answer(request, {cluster, options, sightings}, flags.examine.scope.ns));
  }

  RETURN_IF_ERROR(LoadKinds(flags.examine.kinds));
  const Result<kube::Client> client = Connect(flags.examine.connection);
  RETURN_IF_ERROR(client);
  // A cluster that goes away later is waited for. One that was never there is a mistake.
  if (const auto version = client->Version();
      !version && version.error().code != ErrorCode::kForbidden) {
    return Fail(version.error());
  }
  RETURN_IF_ERROR(flags.AddLiveTargets(objects, *client, request));
  wait::Display display(std::cerr, StderrStyle());
  const wait::Outcome outcome = wait::Await(
      *client, request,
      {.on_look =
           [&](std::span<const wait::Row> rows, Duration elapsed) {
             const auto [columns, lines] = StderrSize();
             display.Show(rows, elapsed, {columns, lines});
           },
       .on_note = [&](const std::string& text, Duration elapsed) { display.Note(text, elapsed); }});
  display.Clear();
  if (flags.logs) ShowCrashLogs(*client, CrashesIn(outcome), /*lines=*/10, &model::ObjectKey::str);
  return Conclude(flags, outcome, OriginOf(client->config()));
}

Command DefineWait(WaitFlags& flags) {
  Command command{
      .name = "wait",
      .summary = "Wait until every object of a release is done, or say why it will not be.",
      .details =
          "Exits 0 if all is done; 1 if something failed or the time ran out; 2 if it could not "
          "run; 3 if nothing failed, but it cannot tell whether something is done. Progress and "
          "logs go to standard error.",
      .examples = {"wait -f release.yaml --timeout 10m --hold 30s", "wait deploy/web job/migrate",
                   "wait --for=condition=Ready pod -l app=web",
                   "wait --from cluster.json -o json"}};
  flags.AddTo(command);
  return command;
}

const Verb kWaitVerb(3, DefineWait, RunWait);

}  // namespace
}  // namespace truestatus::cli
