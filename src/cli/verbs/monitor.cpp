#include "monitor/monitor.h"

#include "base/platform.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/connection_flags.h"
#include "cli/judging_flags.h"
#include "cli/kinds_flag.h"
#include "cli/scope_flags.h"
#include "live/servers.h"

namespace truestatus::cli {
namespace {

struct MonitorFlags {
  kube::Overrides connection;
  ScopeFlags scope;
  std::vector<std::string> kinds;
  std::string listen = "127.0.0.1:9770";
  std::string lease = "truestatus-monitor";
  monitor::Options options;
};

Result<> CheckMonitorFlags(const MonitorFlags& flags) {
  const auto bad = [](const std::string& flag, const char* cause, const char* example) {
    return Misuse("cannot use that " + flag, cause, "write it as in " + flag + " " + example);
  };
  const monitor::Options& options = flags.options;
  for (const std::string& url : options.apiservers) RETURN_IF_ERROR(live::AddressIn(url));
  if (options.compare_interval < Seconds(1)) {
    return bad("--compare-interval", "it is under a second", "30s");
  }
  if (options.probe_interval != Duration::zero() && options.probe_interval < Seconds(1)) {
    return bad("--probe-interval", "it is under a second, and not 0", "10s");
  }
  if (options.most_repairs_per_hour < 1) return bad("--max-repairs", "it is under 1", "60");
  const std::vector<std::string_view> lease = Split(flags.lease, '/');
  if (lease.empty() || lease.size() > 2 || lease.front().empty() || lease.back().empty()) {
    return bad("--lease", "it is neither NAME nor NAMESPACE/NAME", "ops/truestatus-monitor");
  }
  return {};
}

Result<ExitCode> RunMonitor(MonitorFlags& flags) {
  RETURN_IF_ERROR(CheckMonitorFlags(flags));
  RETURN_IF_ERROR(LoadKinds(flags.kinds));
  const Result<serve::Address> listen = serve::ParseAddress(flags.listen);
  RETURN_IF_ERROR(listen);
  const Result<kube::Client> client = Connect(flags.connection);
  RETURN_IF_ERROR(client);
  const Result<verify::Scope> scope = flags.scope.ToScope(client->config().ns);
  RETURN_IF_ERROR(scope);

  monitor::Options& options = flags.options;
  options.listen = *listen;
  options.ns = scope->ns;
  const std::vector<std::string_view> lease = Split(flags.lease, '/');
  options.lease_name = lease.back();
  options.lease_ns = options.ns.empty() ? client->config().ns : options.ns;
  if (lease.size() > 1) options.lease_ns = lease.front();
  KeepTheHeapSmall();
  RETURN_IF_ERROR(monitor::Run(*client, options));
  return ExitCode::kOk;
}

Command DefineMonitor(MonitorFlags& flags) {
  monitor::Options& options = flags.options;
  Command command{
      .name = "monitor",
      .summary = "Check all the time, and serve the findings as metrics and Events.",
      .details =
          "Serves /metrics, /report, /healthz, /readyz and /apiservers/ADDRESS:PORT/fresh, and "
          "logs JSON lines to standard error. Of several replicas, only the one that holds the "
          "Lease writes. With --events=false and no --repair it writes nothing, not even a Lease.",
      .examples = {"monitor -A", "monitor -A --listen :9770 --repair",
                   "monitor -n shop --events=false"}};
  flags.scope.AddNamespacesTo(command);
  command.Option("--listen", "HOST:PORT", flags.listen, "Where to serve");
  command.Switch("--public-report", options.public_report,
                 "Serve /report, with the names of objects, to anyone and not only on loopback");
  AddGraceFlag(command, options.judging.grace);
  AddIgnoreFlag(command, options.judging.ignores);
  AddKindsFlag(command, flags.kinds);
  command.Switch("--events", options.events,
                 "Post an Event when a status turns wrong or recovers. Turn it off with =false.");
  command.Switch("--repair", options.repair, "Nudge the owners of wrong statuses");
  command.Option("--max-repairs", "N", options.most_repairs_per_hour, "The most nudges in an hour");
  command.Option("--lease", "[NAMESPACE/]NAME", flags.lease,
                 "The Lease that elects the replica that writes; by default in the namespace that "
                 "is watched, or with -A in the context's");
  command.Option(
      "--apiserver", "URL", options.apiservers,
      "An API server to probe and to move to, instead of asking the cluster; repeatable");
  command.Option("--probe-interval", options.probe_interval,
                 "The rest between probes of the API servers' caches; 0 for no probes");
  command.Option("--compare-interval", options.compare_interval,
                 "The rest between comparisons of its own watches with fresh reads");
  AddConnectionFlags(command, flags.connection);
  return command;
}

const Verb kMonitor(6, DefineMonitor, RunMonitor);

}  // namespace
}  // namespace truestatus::cli
