#pragma once

#include <optional>
#include <vector>

#include "status/facts.h"

namespace truestatus::status {

// `pods` is empty as reported: the controller reads no pods.
struct DeploymentRecount : Recount<model::DeploymentStatus> {
  std::vector<const model::ReplicaSet*> replica_sets;  // Oldest first.
  const model::ReplicaSet* new_set = nullptr;          // Null if none has the present template.
  int32_t least_available = 0;                         // Available is True from here up.
  bool complete = false;  // Every replica is there, updated and available.

  bool minimum_available() const { return status.available >= least_available; }
};

// Sums the ReplicaSets' statuses: their own, or as corrected, our recounts of their pods.
DeploymentRecount RecountDeployment(const model::Deployment& deployment, const Facts& facts);

// For input with no ReplicaSets: replicas, ready and available, straight from the pods.
Recount<model::DeploymentStatus> RecountDeploymentFromPods(const model::Deployment& deployment,
                                                           const Facts& facts);

// When a rollout that makes no more progress is to be marked failed; unset if no deadline runs.
model::Stamp ProgressDeadline(const model::Deployment& deployment);

// A ReplicaSet whose size does not follow its Deployment's.
struct UnscaledSet {
  const model::ReplicaSet* set = nullptr;
  int32_t sized_for = 0;       // The number of replicas that it was last scaled for.
  bool by_annotation = false;  // From desired-replicas, or else from spec.replicas.
};

std::optional<UnscaledSet> FindUnscaledSet(const model::Deployment& deployment,
                                           const DeploymentRecount& recount);

}  // namespace truestatus::status
