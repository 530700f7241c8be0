#pragma once

#include <span>
#include <vector>

#include "status/facts.h"
#include "status/node.h"

namespace truestatus::status {

// The phase that the kubelet derives from these containers. It knows nothing of eviction or
// deadlines. `stopped` says that the kubelet has finished stopping a pod that is not static.
model::Phase DerivePhase(const model::PodSpec& spec,
                         std::span<const model::ContainerStatus> containers, bool stopped = false);

// Whether any regular container has ever run.
bool HasEverRun(const model::Pod& pod);

struct DerivedCondition {
  bool holds = false;
  std::string_view reason;              // As the kubelet gives it; may be empty.
  std::vector<model::Symbol> culprits;  // The containers or gates that hold it back.
};

struct PodConditions {
  DerivedCondition initialized;
  DerivedCondition containers_ready;
  DerivedCondition ready;
};

// From the pod's spec, phase, container statuses and gates; never from the three conditions.
PodConditions DeriveConditions(const model::Pod& pod);

// Whether the node lifecycle controller should have cleared this pod's Ready condition.
bool IsStranded(const model::Pod& pod, const Facts& facts);

// Whether Ready=False was written by the node lifecycle controller: the kubelet gives a reason.
bool IsMarkedByNodeController(const model::Pod& pod);

// The containers on which the pod and its node disagree: whether they run, or that they are ready.
std::vector<const model::ContainerWitness*> ContradictedContainers(const model::Pod& pod,
                                                                   const Facts& facts);

struct Readiness {
  bool ready = false;
  model::Stamp since;
};

// As reported, the Ready condition alone. As corrected, what that condition should say.
Readiness ReadinessOf(const model::Pod& pod, const Facts& facts);

}  // namespace truestatus::status
