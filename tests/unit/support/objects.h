#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "kinds/workload.h"
#include "model/cluster.h"

// Small, healthy objects of the namespace "shop", all an hour old at kNow.
namespace truestatus {
inline namespace fixtures {

using namespace std::chrono_literals;
using model::Symbol;
using model::Truth;

inline constexpr Time kNow{Seconds{1'800'000'000}};
inline constexpr Time kLongAgo = kNow - 1h;

inline Symbol Shop() { return Symbol("shop"); }

inline model::Meta MetaNamed(std::string_view name, model::Labels labels = {}) {
  return {.ns = Shop(),
          .name = Symbol(name),
          .uid = Symbol("uid-" + std::string(name)),
          .labels = std::move(labels),
          .generation = 1,
          .created = kLongAgo,
          .touched = kLongAgo};
}

template <typename T>
model::Reference ReferenceTo(const T& owner) {
  const model::KindInfo& info = *T::kKind;
  return {Symbol(info.api_version), Symbol(info.name), owner.meta.name, owner.meta.uid};
}

inline model::Condition ConditionOf(std::string_view type, Truth status,
                                    std::string_view reason = "", Time since = kLongAgo) {
  return {Symbol(type), status, Symbol(reason), {}, since, since};
}

inline model::Node ReadyNode(std::string_view name) {
  model::Node node{.meta = MetaNamed(name), .ready = ConditionOf("Ready", Truth::kTrue)};
  node.meta.ns = {};
  return node;
}

inline model::ContainerStatus Running(std::string_view name, bool ready = true) {
  return {Symbol(name), model::ContainerState::kRunning, ready, Truth::kTrue, kLongAgo};
}

inline model::ContainerStatus Exited(std::string_view name, int code) {
  return {.name = Symbol(name),
          .state = model::ContainerState::kTerminated,
          .since = kLongAgo,
          .exit_code = code};
}

inline model::Pod ReadyPod(std::string_view name, model::Labels labels = {},
                           std::string_view ip = "192.0.2.1") {
  const model::PodCondition holds{Truth::kTrue, {}, kLongAgo};
  return {.meta = MetaNamed(name, std::move(labels)),
          .spec = std::make_shared<model::PodSpec>(model::PodSpec{{{.name = Symbol("main")}}}),
          .node = Symbol("node-1"),
          .phase = model::Phase::kRunning,
          .ipv4 = Symbol(ip),
          .initialized = holds,
          .containers_ready = holds,
          .ready = holds,
          .status_changed = kLongAgo,
          .containers = {Running("main")}};
}

template <typename T>
model::Pod PodOf(const T& owner, std::string_view name, std::string_view ip = "192.0.2.1") {
  model::Pod pod = ReadyPod(name, owner.selector.match_labels, ip);
  pod.meta.owner = ReferenceTo(owner);
  return pod;
}

// As the kubelet reports a readiness probe that has failed, or passed, at `since`.
inline void SetReadiness(model::Pod& pod, bool ready, Time since = kLongAgo) {
  pod.containers.front().ready = ready;
  pod.containers_ready = {model::TruthOf(ready), Symbol(ready ? "" : "ContainersNotReady"), since};
  pod.ready = pod.containers_ready;
  pod.status_changed = pod.meta.touched = since;
}

inline void End(model::Pod& pod, model::Phase phase) {
  SetReadiness(pod, false);
  pod.phase = phase;
  pod.containers = {Exited("main", phase == model::Phase::kSucceeded ? 0 : 1)};
}

// A workload that selects app=`app`, with an empty status.
template <typename T>
T WorkloadNamed(std::string_view name, std::string_view app) {
  T workload;
  workload.meta = MetaNamed(name, {{"app", app}});
  workload.selector = {{{"app", app}}};
  if constexpr (std::is_base_of_v<kinds::Workload, T>) {
    workload.pod_template = {1, {{"app", app}}};
    workload.observed_generation = 1;
  }
  return workload;
}

template <typename... Objects>
model::Cluster ClusterOf(Objects... objects) {
  model::Cluster cluster;
  (cluster.Put(std::move(objects)), ...);
  for (const model::Kind kind : model::AllKinds()) {
    cluster.coverage.Listed(kind, "", model::Extent::kProven);
  }
  return cluster;
}

}  // namespace fixtures
}  // namespace truestatus
