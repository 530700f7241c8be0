#include "node/skipped_startup.h"

#include <algorithm>

#include "node/pod_list.h"

namespace truestatus::node {
namespace {

using model::ContainerRole;

// A sidecar holds back the regular containers until it has started.
bool HasLetOthersStart(const model::Pod& pod, const model::ContainerSpec& spec,
                       const model::ContainerStatus& status) {
  return spec.role == ContainerRole::kSidecar &&
         std::ranges::any_of(pod.spec->containers, [&](const model::ContainerSpec& other) {
           const model::ContainerStatus* later = model::FindStatus(pod.containers, other.name);
           return other.role == ContainerRole::kRegular && later != nullptr &&
                  later->since >= status.since;
         });
}

// Whether nothing but `suspect` being called started can have made the condition true after
// `start`. Initialized waits for all but the regular containers, ContainersReady for all but the
// init containers.
bool AloneExplains(const model::Pod& pod, const model::Symbol& suspect, ContainerRole unconcerned,
                   model::Stamp start) {
  const bool readiness = unconcerned == ContainerRole::kInit;
  const model::PodCondition& condition = readiness ? pod.containers_ready : pod.initialized;
  if (!condition.holds() || condition.since <= start) return false;
  return std::ranges::all_of(pod.spec->containers, [&](const model::ContainerSpec& spec) {
    if (spec.role == unconcerned) return spec.name != suspect;
    const model::ContainerStatus* status = model::FindStatus(pod.containers, spec.name);
    if (status == nullptr || status->since >= start) return false;
    if (readiness && spec.has_readiness_probe) return false;
    const bool may_have_waited =
        spec.has_startup_probe && !(readiness && HasLetOthersStart(pod, spec, *status));
    return may_have_waited == (spec.name == suspect);
  });
}

}  // namespace

model::Stamp KubeletStart(const kube::ProbeSample& counters) {
  return Time(Seconds(static_cast<int64_t>(counters.process_start)));
}

bool HasPassed(const kube::ProbeSample& counters, const kube::ProbeKey& key) {
  const auto found = counters.counts.find(key);
  return found != counters.counts.end() && found->second.successful > 0;
}

bool IsVouchedFor(const kube::ProbeSample& counters, const std::string& uid,
                  const std::string& container) {
  return HasPassed(counters, {uid, container, kube::ProbeType::kReadiness}) ||
         HasPassed(counters, {uid, container, kube::ProbeType::kLiveness});
}

bool IsTakenAsStarted(const model::Pod& pod, const std::string& uid, const model::Symbol& container,
                      const kube::ProbeSample& counters) {
  const model::ContainerStatus* status = model::FindStatus(pod.containers, container);
  // The kubelet drops the startup probes of a pod that is being deleted, and their counters.
  return pod.active() && status != nullptr && status->state == model::ContainerState::kRunning &&
         status->started == model::Truth::kTrue && status->since &&
         status->since < KubeletStart(counters) &&
         !HasPassed(counters, {uid, container.str(), kube::ProbeType::kStartup});
}

bool SkippedStartupProbe(const model::Pod& pod, const std::string& uid,
                         const model::Symbol& container, const kube::ProbeSample& counters) {
  // A new kubelet may date the conditions of a static pod anew.
  if (IsStatic(pod) || !IsTakenAsStarted(pod, uid, container, counters) ||
      IsVouchedFor(counters, uid, container.str())) {
    return false;
  }
  const model::Stamp start = KubeletStart(counters);
  return AloneExplains(pod, container, ContainerRole::kInit, start) ||
         AloneExplains(pod, container, ContainerRole::kRegular, start);
}

}  // namespace truestatus::node
