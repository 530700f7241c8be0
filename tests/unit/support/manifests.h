#pragma once

#include <string>

#include "base/json.h"
#include "support/objects.h"

// Healthy objects as an API server sends them, all an hour old at kNow.
namespace truestatus {
inline namespace fixtures {

inline Json Manifest(const std::string& kind, const std::string& name,
                     const std::string& ns = "shop") {
  Json meta = {{"name", name},
               {"uid", "uid-" + name},
               {"generation", 1},
               {"creationTimestamp", FormatTime(kLongAgo)}};
  if (!ns.empty()) meta["namespace"] = ns;
  return {{"kind", kind}, {"metadata", meta}};
}

inline Json ConditionManifest(const std::string& type, bool holds, Time since = kLongAgo) {
  return {{"type", type},
          {"status", holds ? "True" : "False"},
          {"lastTransitionTime", FormatTime(since)}};
}

inline Json NodeManifest(const std::string& name) {
  Json node = Manifest("Node", name, "");
  node["status"]["conditions"].push_back(ConditionManifest("Ready", true));
  return node;
}

inline Json NodeLeaseManifest(const std::string& node = "node-1") {
  Json lease = Manifest("Lease", node, "kube-node-lease");
  lease["spec"] = {{"holderIdentity", node}, {"leaseDurationSeconds", 40}};
  return lease;
}

inline Json ControllerManagerLeaseManifest() {
  Json lease = Manifest("Lease", "kube-controller-manager", "kube-system");
  lease["spec"] = {{"holderIdentity", "control-1"},
                   {"leaseDurationSeconds", 15},
                   {"acquireTime", FormatTime(kLongAgo)}};
  return lease;
}

// A ReplicaSet or a StatefulSet of one pod, whose status says that `ready` are ready.
inline Json WorkloadManifest(const std::string& kind, const std::string& name, int ready = 1) {
  Json workload = Manifest(kind, name);
  workload["spec"] = Json::parse(R"({"replicas": 1, "updateStrategy": {"type": "RollingUpdate"},
                                     "template": {"spec": {"containers": [{"name": "main"}]}}})");
  workload["spec"]["selector"]["matchLabels"]["app"] = name;
  workload["spec"]["template"]["metadata"]["labels"]["app"] = name;
  workload["status"] = {{"observedGeneration", 1},    {"replicas", 1},
                        {"fullyLabeledReplicas", 1},  {"readyReplicas", ready},
                        {"availableReplicas", ready}, {"currentReplicas", 1},
                        {"updatedReplicas", 1},       {"currentRevision", "r1"},
                        {"updateRevision", "r1"}};
  return workload;
}

inline Json WarningManifest(const Json& about, const std::string& reason,
                            const std::string& message) {
  Json event = Manifest("Event", StringAt(about, {"metadata", "name"}) + "." + reason);
  event["metadata"]["creationTimestamp"] = FormatTime(kNow);
  event["involvedObject"]["uid"] = about["metadata"]["uid"];
  event.update({{"type", "Warning"}, {"reason", reason}, {"message", message}});
  return event;
}

// The pod of that workload.
inline Json PodManifest(const Json& owner, bool ready = true, Time since = kLongAgo) {
  const std::string app = owner["metadata"]["name"];
  Json pod = Manifest("Pod", app + "-0");
  pod["metadata"]["labels"] = {{"app", app}, {"controller-revision-hash", "r1"}};
  pod["metadata"]["ownerReferences"].push_back({{"apiVersion", "apps/v1"},
                                                {"kind", owner["kind"]},
                                                {"name", app},
                                                {"uid", owner["metadata"]["uid"]},
                                                {"controller", true}});
  pod["spec"] = Json::parse(R"({"nodeName": "node-1", "containers":
                                [{"name": "main", "readinessProbe": {"tcpSocket": {"port": 80}}}]})");
  pod["status"] = {{"phase", "Running"}, {"podIP", "192.0.2.9"}};
  pod["status"]["conditions"] = Json::array({ConditionManifest("Initialized", true),
                                             ConditionManifest("ContainersReady", ready, since),
                                             ConditionManifest("Ready", ready, since)});
  Json container = {{"name", "main"}, {"ready", ready}, {"started", true}};
  container["state"]["running"]["startedAt"] = FormatTime(kLongAgo);
  pod["status"]["containerStatuses"].push_back(container);
  return pod;
}

}  // namespace fixtures
}  // namespace truestatus
