#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "base/time.h"
#include "kube/probes.h"

namespace truestatus::node {

// A readiness or startup probe, with the defaults filled in.
struct ProbeSpec {
  std::string container;
  kube::ProbeType type = kube::ProbeType::kReadiness;
  kube::ProbeThresholds thresholds;
  Seconds initial_delay{0};
  Seconds period{10};
  Seconds timeout{1};
  // "http", "https" or "tcp". Empty for one that we never run: a command, or gRPC.
  std::string scheme;
  std::string host;  // Empty for the pod's address.
  int64_t port = 0;  // 0 if its name is not among the container's ports.
  std::string path;
  std::vector<std::string> headers;  // "Name: value"
};

// Those of a pod's regular and init containers.
std::vector<ProbeSpec> ReadProbes(const Json& pod);

// One probe of our own, ready to be sent.
struct ProbeTarget {
  std::string url;
  bool connect_only = false;
  std::vector<std::string> headers;
  Seconds timeout{1};
};

// Empty unless the probe can be run, and aims at one of `addresses`: a pod's spec must not be able
// to send us anywhere else. The first of them is the default.
std::optional<ProbeTarget> AimProbe(const ProbeSpec& probe, std::span<const std::string> addresses);

}  // namespace truestatus::node
