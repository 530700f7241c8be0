#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "node/kubelet.h"
#include "serve/address.h"
#include "serve/tls.h"
#include "verify/judge.h"

namespace truestatus::node {

struct AgentOptions {
  std::string cri;  // Empty for the usual socket.
  KubeletOptions kubelet;
  std::string node_name;  // Empty for the name in the pods, or else the host's.
  std::string spec_cache;
  std::vector<serve::Address> listen;
  std::optional<serve::TlsOptions> tls;
  bool evidence_by_uid = false;
  verify::Options judging;  // The grace and the ignores.
};

// Serves until SIGTERM or SIGINT. It fails only at the start, if it cannot get one true view of the
// node; whatever goes down later is reported and waited for.
Result<> RunAgent(const AgentOptions& options, const ConnectToCluster& connect);

}  // namespace truestatus::node
