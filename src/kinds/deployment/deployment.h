#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "kinds/replica_set.h"
#include "kinds/workload.h"
#include "model/meta.h"
#include "status/facts.h"

namespace truestatus::kinds {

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
  static constexpr model::KindInfo kInfo{.name = "Deployment",
                                         .api_version = "apps/v1",
                                         .plural = "deployments",
                                         .short_name = "deploy",
                                         .former_group = "extensions",
                                         .in_category_all = true};
  static constexpr model::Kind kKind{kInfo};

  int32_t replicas = 1;
  Strategy strategy = Strategy::kRollingUpdate;
  IntOrPercent max_surge{25, true};
  IntOrPercent max_unavailable{25, true};
  bool paused = false;
  std::optional<Seconds> progress_deadline;  // Empty if it is absent or 2147483647.
  DeploymentStatus status;
};

namespace rule {
inline constexpr std::string_view kDeploymentStatusWrong = "deployment-status-wrong";
inline constexpr std::string_view kDeploymentScaleIgnored = "deployment-scale-ignored";
}  // namespace rule

// `pods` is empty as reported: the controller reads no pods.
struct DeploymentRecount : status::Recount<DeploymentStatus> {
  std::vector<const ReplicaSet*> replica_sets;  // Oldest first.
  const ReplicaSet* new_set = nullptr;          // Null if none has the present template.
  int32_t least_available = 0;                  // Available is True from here up.
  bool complete = false;                        // Every replica is there, updated and available.

  // The input lacks its ReplicaSets. Only replicas, ready and available are then counted, straight
  // from the pods.
  bool by_pods_alone = false;

  bool minimum_available() const { return status.available >= least_available; }
};

// Sums the ReplicaSets' statuses: their own, or as corrected, our recounts of their pods if the
// input has those.
DeploymentRecount RecountDeployment(const Deployment& deployment, const status::Facts& facts);

// When a rollout that makes no more progress is to be marked failed; unset if no deadline runs.
model::Stamp ProgressDeadline(const Deployment& deployment);

// A ReplicaSet whose size does not follow its Deployment's.
struct UnscaledSet {
  const ReplicaSet* set = nullptr;
  int32_t sized_for = 0;       // The number of replicas that it was last scaled for.
  bool by_annotation = false;  // From desired-replicas, or else from spec.replicas.
};

std::optional<UnscaledSet> FindUnscaledSet(const Deployment& deployment,
                                           const DeploymentRecount& recount);

void JudgeDeployment(const Deployment& deployment, verify::Inquiry& inquiry);

}  // namespace truestatus::kinds
