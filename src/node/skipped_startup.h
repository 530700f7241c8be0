#pragma once

#include <string>

#include "kube/probes.h"
#include "model/pod.h"

// From 1.35, a kubelet that restarts calls every running container started, and never runs its
// startup probe again (kubernetes#142305). `counters` must be no older than the pod's status.
namespace truestatus::node {

model::Stamp KubeletStart(const kube::ProbeSample& counters);

// Whether this kubelet has seen that probe pass.
bool HasPassed(const kube::ProbeSample& counters, const kube::ProbeKey& key);

// Whether the container's readiness or liveness probe has passed, so that it is up after all.
bool IsVouchedFor(const kube::ProbeSample& counters, const std::string& uid,
                  const std::string& container);

// Whether the container is older than its kubelet, which calls it started and has seen no startup
// probe pass. So is one that passed it under the kubelet before.
bool IsTakenAsStarted(const model::Pod& pod, const std::string& uid, const model::Symbol& container,
                      const kube::ProbeSample& counters);

// Whether, besides, the pod's own dates show that it was not started when the kubelet came up, and
// nothing vouches for it. `uid` is the pod's on its node.
bool SkippedStartupProbe(const model::Pod& pod, const std::string& uid,
                         const model::Symbol& container, const kube::ProbeSample& counters);

}  // namespace truestatus::node
