#include "node/agent.h"

#include <filesystem>

#include "base/footprint.h"
#include "base/json.h"
#include "node/endpoints.h"
#include "node/grpc.h"
#include "node/observer.h"
#include "serve/server.h"
#include "serve/shutdown.h"

namespace truestatus::node {
namespace {

Result<Runtime> OpenRuntime(const std::string& flag) {
  const Result<std::string> socket = ChooseRuntimeSocket(flag, [](const std::string& path) {
    std::error_code ignored;
    return std::filesystem::is_socket(path, ignored);
  });
  RETURN_IF_ERROR(socket);
  return Runtime(*socket, [path = *socket](std::string_view method, std::string_view request) {
    return CallRuntime(path, method, request);
  });
}

Gatekeeper::Review ReviewAt(kube::Client api_server) {
  return [client = std::move(api_server)](std::string path, const Json& review) -> Result<Json> {
    const kube::Request request{.method = "POST",
                                .path = std::move(path),
                                .body = DumpJson(review),
                                .action = "create a " + StringAt(review, {"kind"}),
                                .timeout = Seconds{3},
                                .retry = false};
    return client.Fetch(request).map(
        [](const std::string& body) { return ParseJson(body).value_or(Json()); });
  };
}

}  // namespace

Result<> RunAgent(const AgentOptions& options, const ConnectToCluster& connect) {
  KeepTheHeapSmall();
  serve::ServerOptions local;
  serve::ServerOptions remote{.tls = options.tls};
  for (const serve::Address& address : options.listen) {
    (address.is_unix() ? local : remote).addresses.push_back(address);
  }
  if (!remote.addresses.empty() && !options.tls) {
    return Fail({ErrorCode::kUsage,
                 "cannot listen on " + remote.addresses.front().str() + " without TLS",
                 "pod specs hold secrets",
                 "give --tls-cert-file and --tls-private-key-file, or --tls-self-signed, or listen "
                 "on unix:PATH"});
  }

  Result<Runtime> runtime = OpenRuntime(options.cri);
  RETURN_IF_ERROR(runtime);
  RETURN_IF_ERROR(runtime->Poll());
  const Result<kube::Client> kubelet = KubeletClient(options.kubelet, connect);
  RETURN_IF_ERROR(kubelet);
  serve::Log log;
  Observer observer(*std::move(runtime), *kubelet, options.spec_cache, log);
  RETURN_IF_ERROR(observer.Start(options.node_name));

  const serve::Shutdown shutdown;
  serve::Refusals refusals;
  local.routes = OpenRoutes(observer.board(), refusals, options.judging);
  std::optional<Gatekeeper> gatekeeper;
  if (!remote.addresses.empty()) {
    const Result<kube::Client> api_server = connect();
    RETURN_IF_ERROR(api_server);
    gatekeeper.emplace(observer.node_name(), ReviewAt(*api_server));
    remote.routes = GuardedRoutes(local.routes, *gatekeeper, options.evidence_by_uid, log);
  }
  std::vector<std::unique_ptr<serve::Server>> servers;
  for (const serve::ServerOptions& wanted : {remote, local}) {
    if (wanted.addresses.empty()) continue;
    Result<std::unique_ptr<serve::Server>> server = serve::Server::Start(wanted, refusals, log);
    RETURN_IF_ERROR(server);
    servers.push_back(*std::move(server));
  }
  shutdown.Wait();
  log.Info("stopping");
  return {};
}

}  // namespace truestatus::node
