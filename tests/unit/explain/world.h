#pragma once

#include <string>

#include "explain/tree.h"
#include "kinds/deployment/deployment.h"
#include "kinds/replica_set.h"
#include "kinds/workload.h"

// A small cluster to explain: Deployment "web" in "shop", its ReplicaSet, and one node.
namespace truestatus::explain {

inline constexpr Time kNow{Seconds{1'800'000'000}};
inline constexpr Time kLongAgo = kNow - Seconds{3600};

inline model::Meta MetaFor(std::string_view name, model::Reference owner = {}) {
  return {.ns = model::Symbol("shop"),
          .name = model::Symbol(name),
          .uid = model::Symbol(name),
          .labels = {{"app", "web"}},
          .owner = std::move(owner),
          .generation = 1,
          .created = kLongAgo,
          .touched = kLongAgo};
}

inline model::Reference OwnedBy(std::string_view kind, std::string_view name) {
  return {model::Symbol("apps/v1"), model::Symbol(kind), model::Symbol(name), model::Symbol(name)};
}

inline model::Pod ReadyPod(std::string_view name) {
  const model::PodCondition holds{.status = model::Truth::kTrue, .since = kLongAgo};
  return {.meta = MetaFor(name, OwnedBy("ReplicaSet", "web-1")),
          .spec = std::make_shared<model::PodSpec>(model::PodSpec{
              .containers = {{.name = model::Symbol("main"), .has_readiness_probe = true}}}),
          .node = model::Symbol("node-1"),
          .phase = model::Phase::kRunning,
          .ipv4 = model::Symbol("10.0.0.1"),
          .initialized = holds,
          .containers_ready = holds,
          .ready = holds,
          .status_changed = kLongAgo,
          .containers = {{.name = model::Symbol("main"),
                          .state = model::ContainerState::kRunning,
                          .ready = true,
                          .started = model::Truth::kTrue,
                          .since = kLongAgo}}};
}

inline model::Pod UnreadyPod(std::string_view name) {
  model::Pod pod = ReadyPod(name);
  pod.containers[0].ready = false;
  pod.containers_ready = {model::Truth::kFalse, model::Symbol("ContainersNotReady"), kLongAgo};
  pod.ready = pod.containers_ready;
  return pod;
}

inline model::Pod WaitingPod(std::string_view name, std::string_view reason,
                             std::string_view message = "") {
  model::Pod pod = UnreadyPod(name);
  pod.phase = model::Phase::kPending;
  pod.containers[0] = {.name = model::Symbol("main"),
                       .reason = model::Symbol(reason),
                       .message = model::Symbol(message)};
  return pod;
}

inline model::Pod CrashingPod(std::string_view name, int32_t restarts = 5) {
  model::Pod pod = WaitingPod(name, "CrashLoopBackOff");
  pod.phase = model::Phase::kRunning;
  pod.containers[0].exit_code = 137;
  pod.containers[0].exit_reason = model::Symbol("OOMKilled");
  pod.containers[0].restart_count = restarts;
  return pod;
}

inline model::Pod StuckPod(std::string_view name) {
  model::Pod pod = ReadyPod(name);
  pod.ready.status = model::Truth::kFalse;
  return pod;
}

struct World {
  model::Cluster cluster;
  verify::Options options{.now = kNow, .now_source = verify::NowSource::kFlag};
  kinds::Deployment deployment;
  kinds::ReplicaSet set;

  // Both statuses say that `ready` of `replicas` pods are ready. The pods are the test's to add.
  World(int32_t replicas, int32_t ready) {
    for (const model::Kind kind : model::AllKinds()) {
      cluster.coverage.Listed(kind, "", model::Extent::kProven);
    }
    SetNode(model::Truth::kTrue);
    const kinds::Workload common{.selector = {.match_labels = {{"app", "web"}}},
                                 .pod_template = {.digest = 1, .labels = {{"app", "web"}}},
                                 .observed_generation = 1};
    set = {common, replicas, {replicas, replicas, ready, ready}};
    set.meta = MetaFor("web-1", OwnedBy("Deployment", "web"));
    deployment = {common, replicas};
    deployment.meta = MetaFor("web");
    deployment.meta.annotations = {{model::annotation::kRevision, "1"}};
    deployment.status = {replicas, replicas, ready, ready, replicas - ready};
    Save();
  }

  void Save() {
    cluster.Put(set);
    cluster.Put(deployment);
  }

  void SetNode(model::Truth ready) {
    model::Node node{.meta = MetaFor("node-1"), .ready = {.status = ready, .since = kLongAgo}};
    node.meta.ns = {};
    node.ready.updated = kNow;
    cluster.Put(std::move(node));
  }

  void Warn(std::string_view about, std::string_view reason, std::string_view message) {
    cluster.Put(model::Event{MetaFor(std::string(about) + std::string(reason)),
                             model::Symbol(about), true, model::Symbol(reason),
                             model::Symbol(message)});
  }

  model::ObjectKey key() const { return model::KeyOf(deployment); }
  Explanation Explained(bool fold = true) const {
    return Explain({cluster, options, {}}, key(), fold);
  }
};

}  // namespace truestatus::explain
