#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kube/client.h"

namespace truestatus::live {

struct ApiServer {
  std::string address;                 // "10.77.0.2:6443"
  std::optional<kube::Client> client;  // Talks to this server alone. Empty if it was not reached.
  std::string version;                 // "v1.34.3"
  std::string problem;                 // Why it was not reached.
  // It is the kubeconfig's own address, used because no server could be reached directly. It may
  // be a load balancer, and then any server can be behind it.
  bool front_door = false;
};

struct ApiServers {
  std::vector<ApiServer> all;
  // How many the cluster runs, by its Endpoints and identity Leases. Empty if it does not say.
  std::optional<size_t> running;

  size_t reached() const;
  const kube::Client& AnyReached(const kube::Client& otherwise) const;
  // Whether every server that runs is known to have been reached.
  bool complete() const;
  // "reached 1 of 3 API servers"
  std::string Tally() const;
};

// The "host:port" of an --apiserver URL.
Result<std::string> AddressIn(std::string_view url);

// Finds the API servers, or takes those that `urls` name, and tries to reach each. It fails only
// for a malformed URL, or if the cluster has to be asked and does not answer.
Result<ApiServers> FindApiServers(const kube::Client& client,
                                  std::span<const std::string> urls = {});

}  // namespace truestatus::live
