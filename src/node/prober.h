#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "model/meta.h"
#include "node/probe_spec.h"

namespace truestatus::node {

struct ProbeId {
  std::string pod_uid;
  std::string container_id;
  kube::ProbeType type = kube::ProbeType::kReadiness;

  auto operator<=>(const ProbeId&) const = default;
};

struct ProbeOrder {
  ProbeId id;
  ProbeTarget target;
};

struct ProbeOutcome {
  ProbeId id;
  // kUnknown where the kubelet might have fared otherwise: we could not reach the pod at all, or
  // it redirected us.
  model::Truth passed = model::Truth::kUnknown;
};

// Runs any number of HTTP and TCP probes at once, on this thread, until it is stopped. At least
// twice a second it trades the outcomes of those that have ended for new orders.
void RunProbes(
    const std::function<std::vector<ProbeOrder>(const std::vector<ProbeOutcome>&)>& trade,
    const std::stop_token& stop);

// The addresses of this network namespace.
std::vector<std::string> LocalAddresses();

}  // namespace truestatus::node
