#include "model/kind.h"

#include <array>
#include <string>

#include "base/text.h"

namespace truestatus::model {
namespace {

constexpr std::array<KindInfo, kKindCount> kKinds{{
    {Kind::kNode, "Node", "v1", "nodes", "no", true, false},
    {Kind::kPod, "Pod", "v1", "pods", "po"},
    {Kind::kReplicaSet, "ReplicaSet", "apps/v1", "replicasets", "rs"},
    {Kind::kReplicationController, "ReplicationController", "v1", "replicationcontrollers", "rc"},
    {Kind::kDeployment, "Deployment", "apps/v1", "deployments", "deploy"},
    {Kind::kDaemonSet, "DaemonSet", "apps/v1", "daemonsets", "ds"},
    {Kind::kStatefulSet, "StatefulSet", "apps/v1", "statefulsets", "sts"},
    {Kind::kJob, "Job", "batch/v1", "jobs", ""},
    {Kind::kPodDisruptionBudget, "PodDisruptionBudget", "policy/v1", "poddisruptionbudgets", "pdb"},
    {Kind::kHorizontalPodAutoscaler, "HorizontalPodAutoscaler", "autoscaling/v2",
     "horizontalpodautoscalers", "hpa"},
    {Kind::kService, "Service", "v1", "services", "svc"},
    {Kind::kEndpoints, "Endpoints", "v1", "endpoints", "ep"},
    {Kind::kEndpointSlice, "EndpointSlice", "discovery.k8s.io/v1", "endpointslices", ""},
    {Kind::kControllerRevision, "ControllerRevision", "apps/v1", "controllerrevisions", "", false},
    {Kind::kLease, "Lease", "coordination.k8s.io/v1", "leases", "", false},
    {Kind::kNamespace, "Namespace", "v1", "namespaces", "ns", false, false},
    {Kind::kResourceQuota, "ResourceQuota", "v1", "resourcequotas", "quota", false},
    {Kind::kEvent, "Event", "v1", "events", "ev", false},
}};

std::string_view GroupOf(std::string_view api_version) {
  const size_t slash = api_version.find('/');
  return slash == std::string_view::npos ? "" : api_version.substr(0, slash);
}

bool ServedBy(const KindInfo& info, std::string_view group) {
  return group == info.group() || (group == "extensions" && info.group() == "apps") ||
         (group == "events.k8s.io" && info.kind == Kind::kEvent);
}

// "v1.apps" and "apps" name the same group.
std::string_view WithoutVersion(std::string_view qualifier) {
  if (qualifier.size() < 2 || qualifier[0] != 'v' || qualifier[1] < '0' || qualifier[1] > '9') {
    return qualifier;
  }
  const size_t dot = qualifier.find('.');
  return dot == std::string_view::npos ? "" : qualifier.substr(dot + 1);
}

}  // namespace

std::string_view KindInfo::group() const { return GroupOf(api_version); }

std::span<const KindInfo> AllKinds() { return kKinds; }

const KindInfo& Info(Kind kind) { return kKinds[static_cast<size_t>(kind)]; }

std::optional<Kind> KindOf(std::string_view name, std::string_view api_version) {
  for (const KindInfo& info : kKinds) {
    if (info.name == name && (api_version.empty() || ServedBy(info, GroupOf(api_version)))) {
      return info.kind;
    }
  }
  return std::nullopt;
}

std::string KindAndGroup(std::string_view name, std::string_view api_version) {
  const std::string_view group = GroupOf(api_version);
  return std::string(name).append(group.empty() ? "" : ".").append(group);
}

std::optional<Kind> KindSpelled(std::string_view spelling) {
  const std::string lower = Lowercase(spelling);
  const std::string_view word = std::string_view(lower).substr(0, lower.find('.'));
  const bool qualified = word.size() < lower.size();
  for (const KindInfo& info : kKinds) {
    const bool named = word == info.plural || word == Lowercase(info.name) ||
                       (!word.empty() && word == info.short_name);
    if (named && (!qualified || ServedBy(info, WithoutVersion(lower.substr(word.size() + 1))))) {
      return info.kind;
    }
  }
  return std::nullopt;
}

}  // namespace truestatus::model
