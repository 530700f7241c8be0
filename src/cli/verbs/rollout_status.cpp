#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <iostream>

#include "base/text.h"
#include "cli/connection_flags.h"
#include "cli/judging_flags.h"
#include "cli/scope_flags.h"
#include "cli/terminal.h"
#include "rollout/status.h"

namespace truestatus::cli {
namespace {

// kubectl has no other code for a failure, whatever its kind.
constexpr ExitCode kRolloutFailed = ExitCode::kWrong;

struct RolloutFlags {
  ScopeFlags scope;
  kube::Overrides connection;
  rollout::Policy policy;
};

bool NamesRollouts(std::span<const std::string> arguments) {
  return arguments.size() > 1 ||
         (!arguments.empty() && arguments[0].find('/') != std::string::npos);
}

// kubectl's words, or empty if the flags make sense.
std::string RolloutMisuse(const RolloutFlags& flags) {
  const ScopeFlags& scope = flags.scope;
  if (scope.arguments.empty() && !scope.from_files()) return "required resource not specified";
  if (flags.policy.revision < 0) {
    return fmt::format("revision must be a positive integer: {}", flags.policy.revision);
  }
  if (!scope.arguments.empty() && scope.from_files()) {
    return "resource/name arguments cannot be provided when a path is specified";
  }
  if (!scope.selector.empty() && NamesRollouts(scope.arguments)) {
    return "selectors and the all flag cannot be used when passing resource/name arguments";
  }
  for (const std::string& path : scope.manifests) {
    std::error_code unreadable;
    const bool local = path != "-" && path.find("://") == std::string::npos;
    if (local && !std::filesystem::exists(path, unreadable) && !unreadable) {
      return fmt::format("the path \"{}\" does not exist", Printable(path));
    }
  }
  return "";
}

Result<std::vector<rollout::Target>> NamedRollouts(const ScopeFlags& scope,
                                                   const std::string& default_ns) {
  const Result<std::vector<NamedObject>> objects = scope.Named();
  RETURN_IF_ERROR(objects);
  if (objects->empty()) return Misuse("the manifest names no object");
  std::vector<rollout::Target> targets;
  for (const NamedObject& object : *objects) {
    const std::string& ns = object.ns;
    if (!scope.ns.empty() && !ns.empty() && ns != scope.ns) {
      return Misuse(
          fmt::format("the namespace from the provided object \"{0}\" does not match the namespace "
                      "\"{1}\". You must pass '--namespace={0}' to perform this operation.",
                      ns, scope.ns));
    }
    targets.push_back(
        {.type = object.type, .ns = ns.empty() ? default_ns : ns, .name = object.name});
  }
  return targets;
}

// Nothing is ever written to the cluster, and each line is flushed, so there is nothing to undo.
void FailOnSignals() {
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) {
    std::ignore = std::signal(number, [](int) { _exit(static_cast<int>(kRolloutFailed)); });
  }
}

Result<ExitCode> RunRolloutStatus(const RolloutFlags& flags) {
  FailOnSignals();
  if (const std::string misuse = RolloutMisuse(flags); !misuse.empty()) {
    std::cerr << "error: " << misuse << '\n';
    return kRolloutFailed;
  }
  const Result<kube::Client> client = Connect(flags.connection);
  RETURN_IF_ERROR(client);
  const ScopeFlags& scope = flags.scope;
  const auto targets = NamedRollouts(scope, scope.ns.empty() ? client->config().ns : scope.ns);
  RETURN_IF_ERROR(targets);
  const rollout::Console console{std::cout, std::cerr, {StderrStyle(), OriginOf(client->config())}};
  return rollout::FollowAll(*client, *targets, scope.selector, flags.policy, console)
             ? ExitCode::kOk
             : kRolloutFailed;
}

Command DefineRolloutStatus(RolloutFlags& flags) {
  Command command{
      .name = "rollout status",
      .summary = "Wait for a rollout as kubectl does, but go by the pods and say why it waits.",
      .details =
          "Standard output and the exit codes are kubectl's: 0 if it is done, or with "
          "--watch=false; 1 for any failure. All else goes to standard error.",
      .examples = {"rollout status deploy/web --timeout 5m",
                   "rollout status deploy,sts -l app=shop --fail-fast",
                   "rollout status -f web.yaml"},
      .failure_code = kRolloutFailed};
  rollout::Policy& policy = flags.policy;
  command.Switch("-w,--watch", policy.watch, "Wait until it is done. Turn it off with =false.");
  command.Option("--timeout", policy.timeout, "How long to wait for each object; 0 is for ever.");
  command.Option("--revision", "N", policy.revision,
                 "Fail if a Deployment is at another revision than this.");
  command.Switch("--fail-fast", policy.fail_fast, "Fail once waiting is shown to be useless.");
  AddGraceFlag(command, policy.grace);
  flags.scope.AddTo(command);
  flags.scope.AddKustomizeTo(command);
  std::erase_if(command.flags, [](const Flag& flag) { return flag.names.front() == "-A"; });
  AddConnectionFlags(command, flags.connection);
  return command;
}

const Verb kRolloutStatusVerb(3, DefineRolloutStatus, RunRolloutStatus);

}  // namespace
}  // namespace truestatus::cli
