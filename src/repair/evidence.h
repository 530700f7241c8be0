#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "kube/probes.h"
#include "model/heartbeats.h"
#include "model/node.h"
#include "model/pod.h"

// What it takes to write a pod's Ready condition. Nothing here reads a clock or the network.
namespace truestatus::repair {

struct ProbeSettings {
  kube::ProbeThresholds thresholds;
  Seconds period{10};
  Seconds timeout{1};
  bool runs_in_container = false;  // An exec probe, which fails with the runtime too.
};

// What the compact model leaves out of a pod.
struct PodDetails {
  uint64_t resource_version = 0;
  std::map<std::string, std::string> container_ids;  // By container.
  std::map<std::string, ProbeSettings> readiness_probes;
};

PodDetails DetailsOf(const Json& pod);

// The pod and its kubelet at one moment.
struct Glimpse {
  PodDetails details;
  kube::ProbeSample probes;
};

struct Testimony {
  const model::Pod& pod;
  const model::Node* node;    // Null if it is gone, or may not be read.
  const model::Lease* lease;  // The node's; likewise.
  Time now;
  const Glimpse& earlier;
  const Glimpse& later;
  // The pod's containers that the runtime runs now. It is needed for those without a probe.
  std::set<std::string> running;
  model::Heartbeats heartbeats;  // What the Lease has been seen to do.
};

enum class Weight : uint8_t { kEnough, kNotYet, kRefused };

struct Evidence {
  Weight weight = Weight::kRefused;
  std::vector<std::string> facts;  // What was shown if it is enough, else what is missing.
};

Evidence WeighReady(const Testimony& testimony);
Evidence WeighNotServing(const Testimony& testimony);

// Whether the kubelet's last word is that the pod has ended and all its containers have stopped.
// That needs no more evidence, since nothing starts them again.
bool HasStoppedForGood(const model::Pod& pod);

// How long its probes need to reach a threshold.
Seconds TimeToDecide(const PodDetails& details);

}  // namespace truestatus::repair
