#pragma once

#include <memory>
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

// Runs any number of HTTP and TCP probes at once, on the one thread that calls it.
class Prober {
 public:
  Prober();
  ~Prober();

  void Start(const ProbeOrder& order);
  // Those that have ended. If none has, it waits for up to `wait`.
  std::vector<ProbeOutcome> Collect(Duration wait);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// The addresses of this network namespace.
std::vector<std::string> LocalAddresses();

}  // namespace truestatus::node
