#include <algorithm>

#include "status/pod.h"

namespace truestatus::status {
namespace {

using model::ContainerRole;
using model::ContainerState;
using model::Phase;
using model::RestartPolicy;

const model::RestartRule* MatchingRule(const model::ContainerSpec& container, int exit_code) {
  const auto rule = std::ranges::find_if(container.restart_rules, [&](const auto& one) {
    return (std::ranges::count(one.exit_codes, exit_code) > 0) == one.when_listed;
  });
  return container.restart_policy && rule != container.restart_rules.end() ? &*rule : nullptr;
}

bool WillRestart(const model::ContainerSpec& container, RestartPolicy pod_policy,
                 const model::ContainerStatus& status) {
  if (!status.exit_code) return false;
  if (status.exit_reason == kRestartingAll ||
      MatchingRule(container, *status.exit_code) != nullptr) {
    return true;
  }
  const RestartPolicy policy = container.restart_policy.value_or(pod_policy);
  return policy == RestartPolicy::kAlways ||
         (policy == RestartPolicy::kOnFailure && *status.exit_code != 0);
}

bool WillRestartAll(const model::PodSpec& spec, std::span<const model::ContainerStatus> statuses) {
  return std::ranges::any_of(spec.containers, [&](const model::ContainerSpec& container) {
    if (container.restart_rules.empty()) return false;
    const model::ContainerStatus* status = model::FindStatus(statuses, container.name);
    if (status == nullptr || status->state != ContainerState::kTerminated) return false;
    const model::RestartRule* rule = MatchingRule(container, status->exit_code.value_or(0));
    return rule != nullptr && rule->restarts_all;
  });
}

// What the containers of one pod are doing, in the kubelet's terms.
struct Census {
  bool init_failed = false;
  bool init_pending = false;
  bool sidecar_pending = false;
  bool regular_started = false;
  bool unknown = false;
  bool waiting = false;
  bool running = false;
  bool stopped = false;
  bool all_succeeded = true;
  bool will_restart = false;

  void AddInit(const model::ContainerStatus* status, bool restarts) {
    if (status == nullptr || status->state == ContainerState::kRunning || !status->exit_code) {
      init_pending = true;
    } else if (*status->exit_code != 0) {
      init_failed = init_failed || !restarts;
    }
  }

  void AddSidecar(const model::ContainerStatus& status) {
    if (status.state == ContainerState::kRunning) {
      running = true;
      sidecar_pending = sidecar_pending || status.started != model::Truth::kTrue;
    } else if (!status.exit_code) {
      waiting = sidecar_pending = true;
    }
  }

  void AddRegular(const model::ContainerStatus& status, bool restarts) {
    regular_started = regular_started || status.state != ContainerState::kWaiting;
    if (status.state == ContainerState::kRunning) {
      running = true;
    } else if (status.exit_code) {
      stopped = true;
      all_succeeded =
          all_succeeded && status.state == ContainerState::kTerminated && *status.exit_code == 0;
      will_restart = will_restart || restarts;
    } else {
      waiting = true;
    }
  }
};

Census TakeCensus(const model::PodSpec& spec, std::span<const model::ContainerStatus> statuses) {
  Census census;
  const bool all_restart = WillRestartAll(spec, statuses);
  for (const model::ContainerSpec& container : spec.containers) {
    const model::ContainerStatus* status = model::FindStatus(statuses, container.name);
    const bool restarts =
        all_restart || (status != nullptr && WillRestart(container, spec.restart_policy, *status));
    if (container.role == ContainerRole::kInit) {
      census.AddInit(status, restarts);
    } else if (status == nullptr) {
      census.unknown = true;
    } else if (container.role == ContainerRole::kSidecar) {
      census.AddSidecar(*status);
    } else {
      census.AddRegular(*status, restarts);
    }
  }
  return census;
}

}  // namespace

Phase DerivePhase(const model::PodSpec& spec, std::span<const model::ContainerStatus> containers,
                  bool stopped) {
  const Census census = TakeCensus(spec, containers);
  if (census.init_failed) return Phase::kFailed;
  if (census.init_pending || census.waiting || census.unknown ||
      (census.sidecar_pending && !census.regular_started)) {
    return Phase::kPending;
  }
  if (census.running) return Phase::kRunning;
  if (!census.stopped) return Phase::kPending;
  if (census.will_restart && !stopped) return Phase::kRunning;
  return census.all_succeeded ? Phase::kSucceeded : Phase::kFailed;
}

bool MayReport(const model::Pod& pod, Phase phase) {
  const Phase derived = DerivePhase(*pod.spec, pod.containers);
  if (phase == derived) return true;
  if (phase != Phase::kPending && phase != Phase::kRunning) return false;
  if (model::FindCondition(pod.other_conditions, "AllContainersRestarting").holds()) return true;
  // The rest is a pod that starts over in a new sandbox.
  if (derived == Phase::kPending) return HasEverRun(pod);
  return derived == Phase::kRunning && !pod.containers_ready.holds() &&
         (pod.initialized.status == model::Truth::kFalse || IsSidecarStarting(pod));
}

bool IsSidecarStarting(const model::Pod& pod) {
  bool starting = false;
  for (const model::ContainerSpec& container : pod.spec->containers) {
    const model::ContainerStatus* status = model::FindStatus(pod.containers, container.name);
    if (status == nullptr || status->state != ContainerState::kRunning) continue;
    if (container.role == ContainerRole::kRegular) return false;
    starting = starting || (container.role == ContainerRole::kSidecar &&
                            status->started != model::Truth::kTrue);
  }
  return starting;
}

bool CanRestartAll(const model::PodSpec& spec) {
  return std::ranges::any_of(spec.containers, [](const model::ContainerSpec& container) {
    return std::ranges::any_of(container.restart_rules, &model::RestartRule::restarts_all);
  });
}

bool HasEverRun(const model::Pod& pod) {
  return std::ranges::any_of(pod.spec->containers, [&](const model::ContainerSpec& container) {
    const model::ContainerStatus* status = model::FindStatus(pod.containers, container.name);
    return container.role == ContainerRole::kRegular && status != nullptr &&
           (status->state != ContainerState::kWaiting || status->exit_code ||
            status->restart_count > 0);
  });
}

}  // namespace truestatus::status
