#include <iostream>
#include <thread>

#include "base/json.h"
#include "base/text.h"
#include "cli/examine_flags.h"
#include "cli/terminal.h"
#include "repair/output.h"
#include "report/outcome.h"
#include "serve/shutdown.h"

namespace truestatus::cli {
namespace {

struct RepairFlags {
  ExamineFlags examine;
  std::string format;
  bool apply = false;
  repair::Settings settings;
};

Result<> RefuseImpossibleRepair(const RepairFlags& flags) {
  if (flags.apply && !flags.examine.from.empty()) {
    return Misuse("--apply cannot be used with --from",
                  "a write must rest on the live cluster as it is now, never on a dump",
                  "leave out --from to repair the cluster, or --apply to see the plan");
  }
  if (flags.settings.max_writes < 0) {
    return Misuse("--max-writes cannot be negative", "", "give the most writes to allow");
  }
  return {};
}

// The first SIGINT or SIGTERM ends the run in good order, so that it still says what it wrote.
repair::Run CarryOutUntilSignal(Examined& examined, const RepairFlags& flags) {
  const serve::Shutdown shutdown;
  std::stop_source stop;
  const std::jthread listener([&] {
    shutdown.Wait();
    stop.request_stop();
  });
  ProgressLine progress;
  const auto log = [&](const repair::Attempt& attempt) {
    progress.Clear();
    std::cerr << Printable(repair::AttemptText(attempt)) << '\n';
  };
  live::Request request = flags.examine.request;
  request.scope = examined.scope;
  request.progress = progress.callback();
  repair::Run run = repair::CarryOut(*examined.client, request, std::move(examined.examination),
                                     flags.settings, {request.progress, log}, stop.get_token());
  shutdown.Request();
  return run;
}

Result<ExitCode> RunRepair(const RepairFlags& flags) {
  RETURN_IF_ERROR(RefuseImpossibleRepair(flags));
  Result<Examined> examined = Examine(flags.examine);
  RETURN_IF_ERROR(examined);
  if (report::OutcomeOf(examined->examination.report) == report::Outcome::kNothingJudged) {
    return Fail(NothingJudged(*examined));
  }
  const repair::Run run = flags.apply
                              ? CarryOutUntilSignal(*examined, flags)
                              : repair::Propose(examined->examination, flags.settings.write_ready);
  if (flags.format == "text") {
    repair::WriteText(std::cout, run, StdoutOptions(examined->origin));
    report::WriteOrigin(std::cout, StdoutOptions(examined->origin));
  } else {
    PrintDocument(repair::ToJson(run, examined->origin), flags.format, examined->origin);
  }
  if (run.failure) return Fail(*run.failure);
  return run.LeavesNothingWrong() ? ExitCode::kOk : ExitCode::kWrong;
}

Command DefineRepair(RepairFlags& flags) {
  repair::Settings& settings = flags.settings;
  Command command{
      .name = "repair",
      .summary = "Put wrong statuses right, without restarting anything.",
      .details =
          "Without --apply it prints a plan and writes nothing. It never restarts or deletes "
          "anything, never writes a workload's status, and touches only what is wrong.\n\n"
          "It exits 0 if nothing wrong is left, 1 if something is, and 2 if it could not run or "
          "was cut short.",
      .examples = {"repair -A", "repair -n shop daemonset/agent --apply",
                   "repair -n shop pod/web-5d9c-x2x6f --apply --write-ready"}};
  command.Switch("--apply", flags.apply, "Carry the plan out, and check that it worked.");
  command.Switch(
      "--write-ready", settings.write_ready,
      "Where a nudge does not help, set a pod's Ready condition, on its node's evidence.");
  command.Option("--max-writes", "N", settings.max_writes, "The most writes to make in this run.");
  command.Option("--write-interval", settings.write_interval, "The least time between two writes.");
  command.Option("--wait", settings.patience.wait, "How long one write is given to take effect.");
  command.Option("--hold", settings.patience.hold,
                 "How long a status must stay right to count as repaired.");
  AddOutputFlag(command, flags.format);
  flags.examine.AddTo(command);
  return command;
}

const Verb kRepairVerb(5, DefineRepair, RunRepair);

}  // namespace
}  // namespace truestatus::cli
