#pragma once

#include <functional>
#include <string>

#include "base/error.h"
#include "kube/client.h"
#include "node/view.h"

namespace truestatus::node {

struct KubeletOptions {
  std::string url = "https://127.0.0.1:10250";
  std::string ca_file;  // Empty for the cluster's authority.
  bool insecure = false;
};

using ConnectToCluster = std::function<Result<kube::Client>()>;

// A client of the kubelet with the cluster's credentials, or with none if its URL is plain HTTP.
Result<kube::Client> KubeletClient(const KubeletOptions& options, const ConnectToCluster& connect);

// Asks for the pods, and then for the counters, which are thus never older than what the pods say.
KubeletNews AskKubelet(const kube::Client& kubelet, const PodList& known, Time now);

}  // namespace truestatus::node
