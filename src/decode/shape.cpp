#include <array>

#include "decode/fields.h"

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

// Sorted, a pod's status ends in startTime. In the API's own order it ends in qosClass.
std::string_view MissingEndOfPod(const Value& spec, const Value& status) {
  const bool running = status.Peek("phase").PeekText() == "Running";
  const bool started = status.Peek("hostIP") ||
                       (running && status.Peek("containerStatuses") && !status.Peek("podIP"));
  if (!status.Peek("phase")) return "status.phase";
  if (started && !status.Peek("startTime")) return "status.startTime";
  // What has no scheduler was trimmed by hand, and a kubelet drops the class of a pod it rejects.
  const bool classed = spec.Peek("schedulerName") && !status.Peek("reason");
  return classed && !status.Peek("qosClass") ? "status.qosClass" : "";
}

}  // namespace

std::string_view MissingPart(const Value& object, Kind kind, bool open_ended) {
  if (kind > Kind::kService) return "";
  const Value spec = object.Peek("spec");
  const Value status = object.Peek("status");
  if (kind != Kind::kNode && spec.size() == 0) return "spec";
  if (kind == Kind::kService) return "";
  const Value metadata = object.Peek("metadata");
  // Other kinds have counters that the API prints even when they are zero.
  const bool starts_empty = kind == Kind::kPod || kind == Kind::kDeployment || kind == Kind::kJob;
  if (status.size() == 0 && !(status && starts_empty && metadata.Peek("creationTimestamp")))
    return "status";
  if (kind != Kind::kPod || (!open_ended && status.Peek("phase"))) return "";
  // A kubelet lists a pod before it has a status for it. The API server gives each a phase.
  if (metadata.Peek("annotations").Peek(model::annotation::kConfigSource)) return "";
  return MissingEndOfPod(spec, status);
}

bool ReachesItsEnd(const Value& object, Kind kind) {
  const auto last = [](const Value& list) {
    Value found = list;
    if (list.is_array()) list.ForEach([&](const Value& element) { found = element; });
    return found;
  };
  constexpr std::array<std::string_view, 10> kLastInStatus{
      // In the order of Kind.
      "nodeInfo",           "phase",
      "replicas",           "replicas",
      "updatedReplicas",    "updatedNumberScheduled",
      "updatedReplicas",    "uncountedTerminatedPods",
      "observedGeneration", "desiredReplicas"};
  if (kind < Kind::kService)
    return static_cast<bool>(
        object.Peek("status").Peek(kLastInStatus.at(static_cast<size_t>(kind))));
  if (kind != Kind::kEndpoints && kind != Kind::kEndpointSlice) return true;
  const Value holder = kind == Kind::kEndpoints ? last(object.Peek("subsets")) : object;
  return last(holder.Peek("ports")).Peek("protocol").is_text();
}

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
