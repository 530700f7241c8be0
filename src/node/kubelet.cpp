#include "node/kubelet.h"

#include <fmt/core.h>

#include "kube/secrets.h"

namespace truestatus::node {
namespace {

// The client's own advice is about an API server.
Error AsKubeletError(const Error& error, std::string_view reading, std::string_view right,
                     const std::string& url) {
  std::string next_step = "check that --kubelet is this node's kubelet";
  if (error.code == ErrorCode::kForbidden)
    next_step = fmt::format("grant this user 'get' on {}", right);
  if (error.code == ErrorCode::kUnreachable) {
    next_step =
        "check that the kubelet is up at --kubelet; if the cluster's authority has not signed its "
        "certificate, give --kubelet-ca or --kubelet-insecure-tls";
  } else if (error.code == ErrorCode::kUnauthorized || error.code == ErrorCode::kServer) {
    next_step =
        "check the credentials. A kubelet that is cut off from the API server refuses all whose "
        "rights it has not cached; --spec-cache lets the agent start even then";
  }
  return {error.code, fmt::format("cannot read {} from the kubelet at {}", reading, url),
          error.reason(), std::move(next_step)};
}

}  // namespace

Result<kube::Client> KubeletClient(const KubeletOptions& options, const ConnectToCluster& connect) {
  std::string url = options.url;
  if (url.find("://") == std::string::npos) url = "https://" + url;
  while (url.ends_with('/')) url.pop_back();
  // The kubelet is next door, so compression would only cost both sides time.
  kube::Server server{.url = url, .insecure = options.insecure, .disable_compression = true};
  if (url.starts_with("http://")) return kube::Client::Create({.server = std::move(server)});
  if (!url.starts_with("https://")) {
    return Fail({ErrorCode::kUsage, fmt::format("--kubelet cannot be '{}'", options.url), "",
                 "give a URL such as https://127.0.0.1:10250"});
  }

  const Result<kube::Client> cluster = connect();
  RETURN_IF_ERROR(cluster);
  if (options.ca_file.empty()) {
    const kube::Server& api_server = cluster->config().server;
    // Unverified, the credential goes only where the user has said: anyone may hold a free port.
    const bool named = options.url != KubeletOptions().url;
    server.insecure = server.insecure || (api_server.insecure && named);
    if (!server.insecure) {
      server.ca_pem = api_server.ca_pem;
      server.ca_file = api_server.ca_file;
    }
  } else {
    const Result<std::string> authority = kube::ReadSmallFile(options.ca_file, "the kubelet's CA");
    RETURN_IF_ERROR(authority);
    server.ca_pem = *authority;
    server.ca_file = options.ca_file;
  }
  return cluster->For(std::move(server));
}

KubeletNews AskKubelet(const kube::Client& kubelet, const PodList& known, Time now) {
  constexpr Seconds kPatience{10};
  const std::string& url = kubelet.config().server.url;
  KubeletNews news{.pods = FetchPodList(kubelet, "/pods", kPatience, known), .asked = now};
  if (!news.pods) {
    news.pods = Fail(AsKubeletError(news.pods.error(), "the pods",
                                    "nodes/pods, or before Kubernetes 1.33 on nodes/proxy", url));
    if (news.pods.error().code == ErrorCode::kUnreachable)
      return {news.pods, Fail(news.pods.error()), now};
  }
  news.counters = kube::SampleOwnProbes(kubelet).map_error([&](const Error& error) {
    return AsKubeletError(error, "the probe counters", "nodes/metrics", url);
  });
  return news;
}

}  // namespace truestatus::node
