#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "model/meta.h"
#include "model/node.h"

// An absent counter is 0. Those whose absence means "not reported" are optional.
namespace truestatus::model {

struct PodTemplate {
  // Equal for templates that the Deployment controller takes for equal. It leaves out the label
  // pod-template-hash.
  uint64_t digest = 0;
  Labels labels;
};

struct IntOrPercent {
  int32_t value = 0;
  bool percent = false;
};

struct ReplicaSetStatus {
  int32_t replicas = 0;
  int32_t fully_labeled = 0;
  int32_t ready = 0;
  int32_t available = 0;
  std::optional<int32_t> terminating;

  bool operator==(const ReplicaSetStatus&) const = default;
};

// What the four kinds that keep pods running have in common.
struct Workload {
  Meta meta;
  Selector selector;
  PodTemplate pod_template;
  Seconds min_ready{0};
  int32_t observed_generation = 0;
  std::vector<Condition> conditions;
};

struct ReplicaSet : Workload {
  static constexpr Kind kKind = Kind::kReplicaSet;

  int32_t replicas = 1;
  ReplicaSetStatus status;
};

// The same controller runs both.
struct ReplicationController : ReplicaSet {
  static constexpr Kind kKind = Kind::kReplicationController;
};

enum class Strategy : uint8_t { kRollingUpdate, kRecreate, kOnDelete };

struct DeploymentStatus {
  int32_t replicas = 0;
  int32_t updated = 0;
  int32_t ready = 0;
  int32_t available = 0;
  int32_t unavailable = 0;
  std::optional<int32_t> terminating;

  bool operator==(const DeploymentStatus&) const = default;
};

struct Deployment : Workload {
  static constexpr Kind kKind = Kind::kDeployment;

  int32_t replicas = 1;
  Strategy strategy = Strategy::kRollingUpdate;
  IntOrPercent max_surge{25, true};
  IntOrPercent max_unavailable{25, true};
  bool paused = false;
  std::optional<Seconds> progress_deadline;  // Empty if it is absent or 2147483647.
  DeploymentStatus status;
};

struct DaemonSetStatus {
  int32_t desired = 0;
  int32_t current = 0;
  int32_t misscheduled = 0;
  int32_t ready = 0;
  int32_t available = 0;
  int32_t unavailable = 0;
  int32_t updated = 0;

  bool operator==(const DaemonSetStatus&) const = default;
};

// In extensions/v1beta1, spec.templateGeneration is read as annotation::kTemplateGeneration.
struct DaemonSet : Workload {
  static constexpr Kind kKind = Kind::kDaemonSet;

  Placement placement;
  Strategy strategy = Strategy::kRollingUpdate;
  DaemonSetStatus status;
};

struct StatefulSetStatus {
  int32_t replicas = 0;
  int32_t ready = 0;
  std::optional<int32_t> available;  // Servers before 1.22 have none.
  int32_t current = 0;
  int32_t updated = 0;
  Symbol current_revision;
  Symbol update_revision;

  bool operator==(const StatefulSetStatus&) const = default;
};

struct StatefulSet : Workload {
  static constexpr Kind kKind = Kind::kStatefulSet;

  int32_t replicas = 1;
  int32_t first_ordinal = 0;
  Strategy strategy = Strategy::kRollingUpdate;
  bool has_rolling_update = false;  // spec.updateStrategy.rollingUpdate is present.
  std::optional<int32_t> partition;
  StatefulSetStatus status;
};

struct ControllerRevision {
  static constexpr Kind kKind = Kind::kControllerRevision;

  Meta meta;
  int64_t revision = 0;
  uint64_t template_digest = 0;  // Of data.spec.template, less the key "$patch".
};

struct JobStatus {
  int32_t active = 0;
  std::optional<int32_t> ready;
  std::optional<int32_t> terminating;

  bool operator==(const JobStatus&) const = default;
};

struct Job {
  static constexpr Kind kKind = Kind::kJob;

  Meta meta;
  Selector selector;
  std::optional<int32_t> completions;
  bool suspend = false;
  bool indexed = false;
  bool has_backoff_per_index = false;
  Symbol managed_by;
  JobStatus status;
  // Running totals. The pods behind them may be gone, so they cannot be recounted.
  int32_t succeeded = 0;
  int32_t failed = 0;
  bool lists_uncounted = false;  // status.uncountedTerminatedPods is present.
  std::vector<Symbol> uncounted_succeeded;
  std::vector<Symbol> uncounted_failed;
  Stamp started;
  std::vector<Condition> conditions;
};

struct BudgetStatus {
  int32_t expected = 0;
  int32_t desired_healthy = 0;
  int32_t current_healthy = 0;
  int32_t allowed = 0;

  bool operator==(const BudgetStatus&) const = default;
};

struct PodDisruptionBudget {
  static constexpr Kind kKind = Kind::kPodDisruptionBudget;

  Meta meta;
  Selector selector;  // In policy/v1beta1 an empty one is read as absent.
  std::optional<IntOrPercent> min_available;
  std::optional<IntOrPercent> max_unavailable;
  int32_t observed_generation = 0;
  BudgetStatus status;
  std::vector<std::pair<Symbol, Stamp>> disrupted_pods;
  std::vector<Condition> conditions;
};

struct HorizontalPodAutoscaler {
  static constexpr Kind kKind = Kind::kHorizontalPodAutoscaler;

  Meta meta;
  Reference target;
  int32_t current_replicas = 0;
  int32_t desired_replicas = 0;
  Stamp last_scaled;
  // In autoscaling/v1, from the annotation autoscaling.alpha.kubernetes.io/conditions.
  std::vector<Condition> conditions;
};

}  // namespace truestatus::model
