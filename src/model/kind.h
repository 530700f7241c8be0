#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace truestatus::model {

// Lowest hop first; then the kinds that are only evidence.
enum class Kind : uint8_t {
  kNode,
  kPod,
  kReplicaSet,
  kReplicationController,
  kDeployment,
  kDaemonSet,
  kStatefulSet,
  kJob,
  kPodDisruptionBudget,
  kHorizontalPodAutoscaler,
  kService,
  kEndpoints,
  kEndpointSlice,
  kControllerRevision,
  kLease,
  kNamespace,
  kResourceQuota,
  kEvent,
};
inline constexpr size_t kKindCount = static_cast<size_t>(Kind::kEvent) + 1;

struct KindInfo {
  Kind kind;
  std::string_view name;         // "Deployment"
  std::string_view api_version;  // "apps/v1"
  std::string_view plural;       // "deployments"
  std::string_view short_name;   // "deploy"
  bool judged = true;            // Otherwise it is only evidence.
  bool namespaced = true;

  // "apps"; empty for the core group.
  std::string_view group() const;
};

std::span<const KindInfo> AllKinds();
const KindInfo& Info(Kind kind);

// From an object's `kind` and `apiVersion`, which may be empty. Old groups such as "extensions"
// count; a custom resource that borrows a built-in name does not.
std::optional<Kind> KindOf(std::string_view name, std::string_view api_version = "");

// "CronJob.batch", or for the core group "PersistentVolume".
std::string KindAndGroup(std::string_view name, std::string_view api_version);

// From any of kubectl's spellings: "deploy", "Deployment", "deployments.v1.apps".
std::optional<Kind> KindSpelled(std::string_view spelling);

}  // namespace truestatus::model
