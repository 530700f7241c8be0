#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "node/pod_list.h"
#include "node/probe_tracker.h"
#include "node/runtime.h"

namespace truestatus::node {

// Its value is JSON: {"corrected": [paths], "unverified": [paths]}, and "specFrom": a time, while
// the kubelet does not answer.
inline constexpr std::string_view kVerificationAnnotation = "truestatus/verification";

// Of the container that runs now. One with no such probe passes it.
struct ContainerProbes {
  ProbeState startup;
  ProbeState readiness;
  // When a new kubelet called it started, if no startup probe has passed before or since.
  model::Stamp startup_skipped;

  bool operator==(const ContainerProbes&) const = default;
};

// All that we know of a pod besides the kubelet's word.
struct PodFacts {
  RuntimePod runtime;
  std::map<std::string, ContainerProbes, std::less<>> probes;  // By the name of each that runs.
  std::set<std::string, std::less<>> in_hook;  // Those of them whose postStart hook may still run.
  std::string host_ip;
  model::Stamp spec_from;  // When the kubelet last listed it, if it no longer does.

  bool operator==(const PodFacts&) const = default;
};

struct TruePod {
  std::string json;
  bool corrected = false;
  bool unverified = false;
};

// The pod as the kubelet lists it, with the status that the facts justify, and the annotation.
TruePod CorrectPod(const ListedPod& listed, const PodFacts& facts);

}  // namespace truestatus::node
