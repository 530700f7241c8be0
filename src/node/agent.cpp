#include "node/agent.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/json.h"
#include "base/platform.h"
#include "base/text.h"
#include "node/endpoints.h"
#include "node/observer.h"
#include "serve/server.h"
#include "serve/shutdown.h"

namespace truestatus::node {
namespace {

bool IsSocket(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_socket(path, ignored);
}

Result<Json> CreateReview(const kube::Client& api_server, const char* api, const char* kind,
                          const Json& spec) {
  const kube::Request request{
      .method = "POST",
      .path = fmt::format("/apis/{}/{}s", api, Lowercase(kind)),
      .body = DumpJson({{"apiVersion", api}, {"kind", kind}, {"spec", spec}}),
      .action = fmt::format("create a {}", kind),
      .timeout = Seconds{3},
      .retry = false};
  return api_server.FetchJson(request);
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

  const Result<std::string> socket = ChooseRuntimeSocket(options.cri, IsSocket);
  RETURN_IF_ERROR(socket);
  Runtime runtime(*socket);
  RETURN_IF_ERROR(runtime.Poll());
  const Result<kube::Client> kubelet = KubeletClient(options.kubelet, connect);
  RETURN_IF_ERROR(kubelet);
  serve::Log log;
  const auto board =
      Observe(std::move(runtime), *kubelet, options.node_name, options.spec_cache, log);
  RETURN_IF_ERROR(board);

  const serve::Shutdown shutdown;
  serve::Refusals refusals;
  local.routes = OpenRoutes(**board, refusals, options.judging);
  std::optional<Gatekeeper> gatekeeper;
  if (!remote.addresses.empty()) {
    const Result<kube::Client> api_server = connect();
    RETURN_IF_ERROR(api_server);
    gatekeeper.emplace((*board)->view.node(), std::bind_front(CreateReview, *api_server));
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
