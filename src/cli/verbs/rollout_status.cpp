#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <iostream>

#include "base/text.h"
#include "cli/examine_flags.h"
#include "cli/manifests.h"
#include "cli/terminal.h"
#include "rollout/status.h"

namespace truestatus::cli {
namespace {

// kubectl has no other code for a failure, whatever its kind.
constexpr ExitCode kRolloutFailed = ExitCode::kWrong;

struct RolloutFlags {
  ScopeFlags scope;
  JudgingFlags judging;
  ConnectionFlags connection;
  rollout::Policy policy;
};

bool NamesObjects(std::span<const std::string> arguments) {
  return arguments.size() > 1 ||
         (!arguments.empty() && arguments[0].find('/') != std::string::npos);
}

// kubectl's words, or empty if the flags make sense.
std::string RolloutMisuse(const RolloutFlags& flags) {
  const ScopeFlags& scope = flags.scope;
  if (scope.arguments.empty() && scope.manifests.empty()) return "required resource not specified";
  if (flags.policy.revision < 0) {
    return fmt::format("revision must be a positive integer: {}", flags.policy.revision);
  }
  if (!scope.arguments.empty() && !scope.manifests.empty()) {
    return "resource/name arguments cannot be provided when a path is specified";
  }
  if (!scope.selector.empty() && NamesObjects(scope.arguments)) {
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

Result<std::vector<rollout::Target>> RolloutsInArguments(const ScopeFlags& scope,
                                                         const std::string& ns) {
  const Result<std::vector<TypeAndName>> named = SplitArguments(scope.arguments);
  RETURN_IF_ERROR(named);
  std::vector<rollout::Target> targets;
  for (const auto& [type, name] : *named) {
    targets.push_back({.type = type, .ns = ns, .name = name});
  }
  return targets;
}

Result<std::vector<rollout::Target>> RolloutsInManifests(const ScopeFlags& scope,
                                                         const std::string& ns) {
  const auto objects = ReadManifestObjects(scope.manifests, scope.recursive);
  RETURN_IF_ERROR(objects);
  if (objects->empty()) return Misuse("the manifest names no object");
  std::vector<rollout::Target> targets;
  for (const ManifestObject& object : *objects) {
    if (!scope.ns.empty() && !object.ns.empty() && object.ns != scope.ns) {
      return Misuse(
          fmt::format("the namespace from the provided object \"{0}\" does not match the namespace "
                      "\"{1}\". You "
                      "must pass '--namespace={0}' to perform this operation.",
                      object.ns, scope.ns));
    }
    targets.push_back({.type = model::KindAndGroup(object.kind, object.api_version),
                       .ns = object.ns.empty() ? ns : object.ns,
                       .name = object.name});
  }
  return targets;
}

// Nothing is ever written to the cluster, and each line is flushed, so there is nothing to undo.
void FailOnSignals() {
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) {
    std::ignore = std::signal(number, [](int) { _exit(static_cast<int>(kRolloutFailed)); });
  }
}

Result<ExitCode> RunRolloutStatus(RolloutFlags& flags) {
  FailOnSignals();
  if (const std::string misuse = RolloutMisuse(flags); !misuse.empty()) {
    std::cerr << "error: " << misuse << '\n';
    return kRolloutFailed;
  }
  const Result<kube::Client> client = flags.connection.Connect();
  RETURN_IF_ERROR(client);
  const ScopeFlags& scope = flags.scope;
  const std::string ns = scope.ns.empty() ? client->config().ns : scope.ns;
  const auto targets =
      scope.manifests.empty() ? RolloutsInArguments(scope, ns) : RolloutsInManifests(scope, ns);
  RETURN_IF_ERROR(targets);
  flags.policy.grace = flags.judging.ToOptions().grace;
  const rollout::Console console{std::cout, std::cerr, {StderrStyle(), OriginOf(*client)}};
  return rollout::FollowAll(*client, *targets, scope.selector, flags.policy, console)
             ? ExitCode::kOk
             : kRolloutFailed;
}

Command DefineRolloutStatus() {
  const auto flags = std::make_shared<RolloutFlags>();
  Command command{
      .name = "rollout status",
      .summary = "Wait for a rollout as kubectl does, but go by the pods and say why it waits.",
      .details =
          "Standard output and the exit codes are kubectl's: 0 if it is done, or with "
          "--watch=false; 1 for any failure. All else goes to standard error.",
      .examples = {"rollout status deploy/web --timeout 5m",
                   "rollout status deploy,sts -l app=shop --fail-fast",
                   "rollout status -f web.yaml"},
      .run = [flags] { return RunRolloutStatus(*flags); },
      .failure_code = kRolloutFailed};
  rollout::Policy& policy = flags->policy;
  command.Switch("-w,--watch", policy.watch, "Wait until it is done. On unless --watch=false.");
  command.Option("--timeout", policy.timeout, "How long to wait for each object; 0 is for ever.");
  command.Option("--revision", "N", policy.revision,
                 "Fail if a Deployment is at another revision than this.");
  command.Switch("--fail-fast", policy.fail_fast, "Fail once waiting is shown to be useless.");
  flags->judging.AddGraceTo(command);
  flags->scope.AddArgumentsTo(command);
  flags->scope.AddNamespaceTo(command);
  flags->scope.AddSelectorTo(command);
  flags->scope.AddManifestsTo(command);
  flags->connection.AddTo(command);
  return command;
}

const Verb kRolloutStatusVerb(3, DefineRolloutStatus);

}  // namespace
}  // namespace truestatus::cli
