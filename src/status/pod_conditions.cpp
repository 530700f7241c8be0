#include <algorithm>

#include "status/pod.h"

namespace truestatus::status {
namespace {

bool IsServing(const model::ContainerStatus* status) {
  return status != nullptr && status->ready && status->state == model::ContainerState::kRunning;
}

bool HasInitialized(const model::ContainerSpec& container, const model::ContainerStatus* status) {
  if (status == nullptr) return false;
  if (container.role == model::ContainerRole::kSidecar) {
    return status->started == model::Truth::kTrue;
  }
  return status->ready ||
         (status->state == model::ContainerState::kTerminated && status->exit_code == 0);
}

// Once a regular container has run it holds, though `culprits` may be initializing again.
DerivedCondition DeriveInitialized(const model::Pod& pod) {
  DerivedCondition condition;
  for (const model::ContainerSpec& container : pod.spec->containers) {
    if (container.role != model::ContainerRole::kRegular &&
        !HasInitialized(container, model::FindStatus(pod.containers, container.name))) {
      condition.culprits.push_back(container.name);
    }
  }
  const bool succeeded = pod.phase == model::Phase::kSucceeded;
  condition.holds = succeeded || condition.culprits.empty() || HasEverRun(pod);
  if (succeeded) condition.reason = "PodCompleted";
  if (!condition.holds) {
    condition.reason =
        pod.containers.empty() ? "UnknownContainerStatuses" : "ContainersNotInitialized";
  }
  return condition;
}

DerivedCondition DeriveContainersReady(const model::Pod& pod) {
  if (pod.containers.empty()) return {.reason = "UnknownContainerStatuses"};
  if (pod.phase == model::Phase::kSucceeded) return {.reason = "PodCompleted"};
  if (pod.phase == model::Phase::kFailed) return {.reason = "PodFailed"};
  DerivedCondition condition;
  for (const model::ContainerSpec& container : pod.spec->containers) {
    if (container.role != model::ContainerRole::kInit &&
        !IsServing(model::FindStatus(pod.containers, container.name))) {
      condition.culprits.push_back(container.name);
    }
  }
  condition.holds = condition.culprits.empty();
  if (!condition.holds) condition.reason = "ContainersNotReady";
  return condition;
}

DerivedCondition DeriveGatesOpen(const model::Pod& pod) {
  DerivedCondition condition;
  for (const model::Symbol& gate : pod.spec->readiness_gates) {
    if (!model::FindCondition(pod.other_conditions, gate.view()).holds()) {
      condition.culprits.push_back(gate);
    }
  }
  condition.holds = condition.culprits.empty();
  if (!condition.holds) condition.reason = "ReadinessGatesNotReady";
  return condition;
}

}  // namespace

PodConditions DeriveConditions(const model::Pod& pod) {
  PodConditions conditions{DeriveInitialized(pod), DeriveContainersReady(pod)};
  conditions.ready =
      conditions.containers_ready.holds ? DeriveGatesOpen(pod) : conditions.containers_ready;
  return conditions;
}

bool StaysInitialized(const model::Pod& pod, std::optional<int> kubelet_minor) {
  // With RestartAllContainers, which could be turned on one release earlier.
  constexpr int kFirstMinorToKeepIt = 36;
  const bool keeps_it = kubelet_minor.value_or(kFirstMinorToKeepIt) >= kFirstMinorToKeepIt ||
                        CanRestartAll(*pod.spec);
  const auto has_run = [&](const model::ContainerSpec& container) {
    if (container.role == model::ContainerRole::kRegular) return true;
    const model::ContainerStatus* status = model::FindStatus(pod.containers, container.name);
    if (status == nullptr) return false;
    // An init container has been through to its end; a sidecar has at least begun.
    return status->exit_code || status->restart_count > 0 ||
           (container.role == model::ContainerRole::kSidecar &&
            status->state == model::ContainerState::kRunning);
  };
  return keeps_it && pod.initialized.holds() && std::ranges::all_of(pod.spec->containers, has_run);
}

}  // namespace truestatus::status
