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

// Whether a kubelet may give the pod that phase. More than one can be right: they differ by
// release, and by the sandbox of each container, which no status shows.
bool MayReport(const model::Pod& pod, model::Phase phase);

// Whether any regular container has ever run.
bool HasEverRun(const model::Pod& pod);

// Whether a sidecar has yet to pass its startup probe, and no regular container runs.
bool IsSidecarStarting(const model::Pod& pod);

// The reason that the kubelet gives a container that it has removed for RestartAllContainers.
inline constexpr std::string_view kRestartingAll = "RestartingAllContainers";

// Whether some container's exit restarts all of them.
bool CanRestartAll(const model::PodSpec& spec);

// That of the node's kubelet, or else the server's.
std::optional<int> KubeletMinor(const model::Symbol& node, const model::Cluster& cluster);

// Whether the node is vcluster's stand-in for one of its host's.
bool IsOfVirtualCluster(const model::Symbol& node, const model::Cluster& cluster);

// Whether its phase and conditions may be those of a pod with more containers than it shows.
bool MayHideContainers(const model::Pod& pod, const model::Cluster& cluster);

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

// Whether it says Initialized=True, may once have been, and has a kubelet that keeps that for good.
bool StaysInitialized(const model::Pod& pod, std::optional<int> kubelet_minor);

// Whether the node lifecycle controller should have cleared this pod's Ready condition.
bool IsStranded(const model::Pod& pod, const Facts& facts);

// Whether Ready=False was written by the node lifecycle controller: the kubelet gives a reason.
bool IsMarkedByNodeController(const model::Pod& pod);

// Whether a container runs that its kubelet may be too busy to report. It starts a pod's containers
// in one go, with their image pulls and postStart hooks, and reports only after the last.
bool MayBeStartingContainers(const model::Pod& pod, const Facts& facts);

// The containers on which the pod and its node disagree: whether they run, or that they have
// started or are ready.
std::vector<const model::ContainerWitness*> ContradictedContainers(const model::Pod& pod,
                                                                   const Facts& facts);

struct Readiness {
  bool ready = false;
  model::Stamp since;
};

// As reported, the Ready condition alone. As corrected, what that condition should say.
Readiness ReadinessOf(const model::Pod& pod, const Facts& facts);

}  // namespace truestatus::status
