#include <algorithm>
#include <iostream>

#include "base/json.h"
#include "base/text.h"
#include "cli/caches_output.h"
#include "cli/connection_flags.h"
#include "cli/scope_flags.h"
#include "cli/terminal.h"
#include "live/resources.h"

namespace truestatus::cli {
namespace {

struct CachesFlags {
  std::vector<std::string> resources;
  std::vector<std::string> api_servers;
  Duration grace = live::ProbeOptions().patience;
  bool strict = false;
  ScopeFlags scope;
  kube::Overrides connection;
  std::string format;
};

Result<std::vector<kube::Resource>> ResourcesToProbe(const kube::Client& client,
                                                     const CachesFlags& flags) {
  if (flags.resources.empty()) return live::ChainResources();
  std::vector<kube::Resource> resources;
  for (const std::string& list : flags.resources) {
    for (const std::string_view spelling : Split(list, ',')) {
      const Result<kube::Resource> resource = live::FindResource(client, spelling);
      RETURN_IF_ERROR(resource);
      if (std::ranges::count(resources, *resource) == 0) resources.push_back(*resource);
    }
  }
  if (resources.empty()) return Misuse("--resource needs the name of a resource");
  return resources;
}

Result<CacheSurvey> SurveyCaches(const CachesFlags& flags) {
  if (flags.grace < Seconds(1)) {
    return Misuse("--grace must be at least 1s", "a healthy cache trails etcd for a moment too");
  }
  const Result<verify::Scope> scope = flags.scope.ToScope("");
  RETURN_IF_ERROR(scope);
  const Result<kube::Client> client = Connect(flags.connection);
  RETURN_IF_ERROR(client);
  ProgressLine progress;
  progress.Show("finding the API servers");
  Result<live::ApiServers> servers = live::FindApiServers(*client, flags.api_servers);
  RETURN_IF_ERROR(servers);

  // With servers named by hand, the kubeconfig's own may be down.
  const kube::Client& guide = servers->AnyReached(*client);
  const Result<std::vector<kube::Resource>> resources = ResourcesToProbe(guide, flags);
  RETURN_IF_ERROR(resources);
  if (servers->reached() > 0) RETURN_IF_ERROR(live::RequireNamespace(guide, scope->ns));
  std::vector<live::CacheResult> results =
      live::ProbeCaches(guide, *servers, *resources,
                        {.ns = scope->ns,
                         .patience = std::chrono::ceil<Seconds>(flags.grace),
                         .progress = progress.callback()});
  CacheSurvey survey{
      *std::move(servers), std::move(results), scope->ns, {}, OriginOf(client->config())};
  if (flags.resources.empty()) survey.left_out = live::DropOptional(survey.results);
  return survey;
}

Error NoCacheProbed(const CacheSurvey& survey) {
  const auto forbidden = std::ranges::find(survey.results, "forbidden", &live::CacheResult::reason);
  if (forbidden != survey.results.end()) {
    return {ErrorCode::kForbidden, "no cache could be probed", forbidden->detail,
            "ask for 'list' and 'get' on those resources, or name a namespace with -n"};
  }
  return {ErrorCode::kUnreachable, "no cache could be probed", survey.results.front().detail,
          "check the servers' addresses and your credential, or name others with --apiserver"};
}

Result<ExitCode> RunCaches(const CachesFlags& flags) {
  const Result<CacheSurvey> survey = SurveyCaches(flags);
  RETURN_IF_ERROR(survey);
  if (flags.format == "text") {
    WriteText(std::cout, *survey, StdoutOptions().style);
    report::WriteOrigin(std::cout, StdoutOptions(survey->origin));
  } else {
    PrintDocument(ToJson(*survey), flags.format, survey->origin);
  }
  if (survey->count(live::CacheState::kStale) > 0) return ExitCode::kWrong;
  if (survey->count(live::CacheState::kNotObserved) == 0) return Fail(NoCacheProbed(*survey));
  const bool partial =
      !survey->servers.complete() || survey->count(live::CacheState::kUnreachable) > 0;
  return flags.strict && partial ? ExitCode::kUnsure : ExitCode::kOk;
}

Command DefineCaches(CachesFlags& flags) {
  Command command{
      .name = "caches",
      .summary = "Find an API server whose watch cache is stale.",
      .details =
          "It reaches each API server on its own, and compares its caches with etcd in all "
          "namespaces, unless -n is given. It reads only metadata, and never writes. "
          "'matches etcd' means that no object differed: a dead feed of a resource that nobody "
          "has written to looks the same.\n\n"
          "It exits 1 if a cache is stale, 2 if none could be probed, with --strict 3 if some "
          "could not, and otherwise 0.",
      .examples = {"caches", "caches --resource configmaps,certificates.cert-manager.io",
                   "caches --apiserver https://10.0.0.2:6443 -o json"}};
  command.Option(
      "--resource", "RESOURCE", flags.resources,
      "Probe this, not the resources that statuses rest on. Repeatable, or with commas.");
  command.Option("--apiserver", "URL", flags.api_servers,
                 "Probe this API server, not those that the cluster names. Repeatable.");
  command.Option("--grace", flags.grace, "How long a cache must stay behind to be stale.");
  command.Switch("--strict", flags.strict, "Exit 3 if a server or a resource was not probed.");
  AddOutputFlag(command, flags.format);
  flags.scope.AddNamespacesTo(command);
  AddConnectionFlags(command, flags.connection);
  return command;
}

const Verb kCachesVerb(4, DefineCaches, RunCaches);

}  // namespace
}  // namespace truestatus::cli
