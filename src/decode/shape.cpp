#include "decode/shape.h"

namespace truestatus::decode {
namespace {

using model::Kind;

std::optional<Kind> KindWithTemplate(const Value& spec, const Value& status) {
  if (spec.Peek("triggers") || status.Peek("latestVersion")) return std::nullopt;  // OpenShift's.
  if (spec.Peek("parallelism") || spec.Peek("backoffLimit")) return Kind::kJob;
  if (spec.Peek("podManagementPolicy") || spec.Peek("serviceName")) return Kind::kStatefulSet;
  if (spec.Peek("updateStrategy") || status.Peek("desiredNumberScheduled")) return Kind::kDaemonSet;
  if (spec.Peek("strategy")) return Kind::kDeployment;
  const Value selector = spec.Peek("selector");
  if (!selector) return std::nullopt;
  const bool set_based = selector.Peek("matchLabels") || selector.Peek("matchExpressions");
  return set_based ? Kind::kReplicaSet : Kind::kReplicationController;
}

}  // namespace

std::optional<Kind> KindByShape(const Value& object) {
  if (!object.Peek("metadata").Peek("name")) return std::nullopt;
  const Value spec = object.Peek("spec");
  const Value status = object.Peek("status");
  if (spec.Peek("containers")) return Kind::kPod;
  if (spec.Peek("template").Peek("spec").Peek("containers")) return KindWithTemplate(spec, status);
  if (status.Peek("nodeInfo")) return Kind::kNode;
  if (status.Peek("disruptionsAllowed")) return Kind::kPodDisruptionBudget;
  if (spec.Peek("scaleTargetRef") && spec.Peek("maxReplicas"))
    return Kind::kHorizontalPodAutoscaler;
  if (spec.Peek("clusterIP") || spec.Peek("externalName")) return Kind::kService;
  if (spec.Peek("renewTime") || spec.Peek("leaseDurationSeconds")) return Kind::kLease;
  if (spec.Peek("hard")) return Kind::kResourceQuota;
  if (object.Peek("subsets")) return Kind::kEndpoints;
  if (object.Peek("addressType")) return Kind::kEndpointSlice;
  if (object.Peek("revision") && object.Peek("data")) return Kind::kControllerRevision;
  if (object.Peek("involvedObject") || object.Peek("regarding")) return Kind::kEvent;
  return std::nullopt;
}

}  // namespace truestatus::decode
