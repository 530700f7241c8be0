#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "model/meta.h"
#include "model/shared_list.h"

namespace truestatus::model {

enum class Phase : uint8_t { kAbsent, kPending, kRunning, kSucceeded, kFailed, kUnknown };
enum class RestartPolicy : uint8_t { kAlways, kOnFailure, kNever };
enum class ContainerRole : uint8_t { kRegular, kInit, kSidecar };
enum class ContainerState : uint8_t { kWaiting, kRunning, kTerminated };

std::string_view Name(Phase phase);
std::string_view Name(ContainerState state);  // "waiting", "running" or "terminated".

constexpr bool IsTerminal(Phase phase) {
  return phase == Phase::kSucceeded || phase == Phase::kFailed;
}

struct Port {
  Symbol name;
  Symbol protocol;  // "TCP" where the object leaves it out.
  int32_t number = 0;

  bool operator==(const Port&) const = default;
};

// One of a container's restartPolicyRules.
struct RestartRule {
  bool when_listed = true;  // In, or else NotIn.
  std::vector<int32_t> exit_codes;
  bool restarts_all = false;  // Its action is RestartAllContainers, or else Restart.

  bool operator==(const RestartRule&) const = default;
};

// As they are written. Only a quota needs them as numbers.
struct Resources {
  Labels requests;
  Labels limits;

  bool operator==(const Resources&) const = default;
};

struct ContainerSpec {
  Symbol name;
  ContainerRole role = ContainerRole::kRegular;
  bool has_readiness_probe = false;
  bool has_startup_probe = false;
  bool has_post_start_hook = false;
  std::optional<RestartPolicy> restart_policy;
  std::vector<RestartRule> restart_rules;
  std::vector<Port> named_ports;
  Resources resources;

  bool operator==(const ContainerSpec&) const = default;
};

struct PodSpec {
  std::vector<ContainerSpec> containers;  // Init containers first. No ephemeral ones.
  std::vector<Symbol> readiness_gates;
  RestartPolicy restart_policy = RestartPolicy::kAlways;
  bool host_network = false;
  bool has_deadline = false;  // activeDeadlineSeconds
  bool cross_namespace_affinity = false;
  Symbol priority_class;
  Resources resources;  // Of the pod as a whole.
  Labels overhead;

  bool operator==(const PodSpec&) const = default;
};

struct ContainerStatus {
  Symbol name;
  ContainerState state = ContainerState::kWaiting;
  bool ready = false;
  Truth started = Truth::kAbsent;
  Stamp since;     // startedAt if it runs; else finishedAt of the exit below.
  Symbol reason;   // Of `state`.
  Symbol message;  // Of a waiting state.
  Symbol image;    // Only while it waits. No capture keeps it.
  // The latest exit: that of `state` if it is terminated, else that of `lastState`.
  std::optional<int32_t> exit_code;
  Symbol exit_reason;
  int32_t restart_count = 0;

  bool operator==(const ContainerStatus&) const = default;
};

// One of the three conditions that every running pod has, kept small.
struct PodCondition {
  Truth status = Truth::kAbsent;
  Symbol reason;
  Stamp since;

  bool holds() const { return status == Truth::kTrue; }
};

struct Pod {
  static constexpr KindInfo kInfo{.name = "Pod",
                                  .api_version = "v1",
                                  .plural = "pods",
                                  .short_name = "po",
                                  .in_category_all = true};
  static constexpr Kind kKind{kInfo};

  Meta meta;
  std::shared_ptr<const PodSpec> spec;  // Never null. Pods that are alike share one.
  Symbol node;
  Symbol wanted_node;  // If it is unscheduled: the one node that its affinity names.
  Phase phase = Phase::kAbsent;
  bool tracked_by_job = false;  // It has the finalizer batch.kubernetes.io/job-tracking.
  // A condition's message blames a container that is not in the spec.
  bool blames_hidden_container = false;
  bool resizing = false;  // A container does not have the resources that its spec asks for.
  Symbol reason;
  Symbol message;
  // IPv6 in canonical form. A redacted address stands, as it is, in `ipv4`.
  Symbol ipv4;
  Symbol ipv6;
  PodCondition initialized;
  PodCondition containers_ready;
  PodCondition ready;
  Stamp status_changed;  // The newest time in its conditions and container states.
  Stamp uncharged_at;    // When quotas stop counting a pod that is being deleted.
  // Its readiness gates; PodScheduled unless True; DisruptionTarget and AllContainersRestarting if
  // True.
  SharedList<Condition> other_conditions;
  SharedList<ContainerStatus> containers;  // Of init and regular containers, in no order.
  SharedList<Symbol> claims;

  Named named() const { return {{}, node.view()}; }
  bool terminal() const { return IsTerminal(phase); }
  bool active() const { return !terminal() && !meta.deleting(); }
  bool terminating() const { return !terminal() && meta.deleting(); }
};

// Null if that container has no status.
const ContainerStatus* FindStatus(std::span<const ContainerStatus> statuses, const Symbol& name);

}  // namespace truestatus::model
