#pragma once

#include <map>
#include <string>

#include "node/probe_tracker.h"
#include "node/runtime.h"

namespace truestatus::node {

// Of the container that runs now. One with no such probe passes it.
struct ContainerProbes {
  ProbeState startup;
  ProbeState readiness;

  bool operator==(const ContainerProbes&) const = default;
};

// All that we know of a pod besides the kubelet's word.
struct PodFacts {
  RuntimePod runtime;
  std::map<std::string, ContainerProbes, std::less<>> probes;  // By the name of each that runs.
  std::string host_ip;
  model::Stamp spec_from;  // When the kubelet last answered, if it no longer does.

  bool operator==(const PodFacts&) const = default;
};

}  // namespace truestatus::node
