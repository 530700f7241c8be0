#include "repair/readiness.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/json.h"
#include "kube/read.h"

namespace truestatus::repair {
namespace {

Result<Glimpse> TakeGlimpse(const kube::Client& client, const model::Pod& pod) {
  Result<kube::ProbeSample> probes = kube::SampleProbes(client, pod.node.view());
  RETURN_IF_ERROR(probes);
  const auto json = kube::GetJson(client, kube::ResourceOf(model::Pod::kKind),
                                  {.ns = pod.meta.ns, .name = pod.meta.name});
  RETURN_IF_ERROR(json);
  return Glimpse{DetailsOf(ParseJson(json->value_or("")).value_or(Json())), std::move(*probes)};
}

bool HasUnprobedContainer(const model::Pod& pod) {
  return std::ranges::any_of(pod.spec->containers, [](const model::ContainerSpec& container) {
    return container.role != model::ContainerRole::kInit && !container.has_readiness_probe;
  });
}

// Unlike /pods, which echoes the API, /runningpods is read from the container runtime.
Result<std::set<std::string>> RunningContainers(const kube::Client& client, const model::Pod& pod) {
  const Result<Json> list = client.FetchJson(
      {.path = kube::PathOf({model::Node::kKind, {}, pod.node}, "proxy/runningpods/"),
       .action = fmt::format("ask the kubelet on {} what it runs", pod.node.view()),
       .retry = false});
  RETURN_IF_ERROR(list);
  std::set<std::string> names;
  for (const Json& item : ArrayAt(*list, {"items"})) {
    if (StringAt(item, {"metadata", "uid"}) != kube::KubeletUid(pod)) continue;
    for (const Json& container : ArrayAt(item, {"spec", "containers"})) {
      names.insert(StringAt(container, {"name"}));
    }
  }
  return names;
}

template <typename T>
const T* Held(const std::optional<model::Object>& object) {
  return object ? object->As<T>() : nullptr;
}

}  // namespace

Evidence ReadinessCheck::Ask(const kube::Client& client, const Step& step,
                             const model::Cluster& cluster) {
  const auto* pod = cluster.Find<model::Pod>(step.object.key.ns, step.object.key.name);
  if (pod == nullptr || pod->node.empty()) return {Weight::kRefused, {"it is on no node"}};
  if (step.action == Action::kMarkNotReady && HasStoppedForGood(*pod)) {
    return {Weight::kEnough, {"it has ended, and its kubelet reports no container running"}};
  }
  Result<Evidence> evidence = Weigh(client, step, *pod, cluster.heartbeats);
  if (evidence) return std::move(*evidence);
  return {Weight::kRefused, {evidence.error().line()}};
}

Result<Evidence> ReadinessCheck::Weigh(const kube::Client& client, const Step& step,
                                       const model::Pod& pod, const model::Heartbeats& clock) {
  const bool to_ready = step.action == Action::kMarkReady;
  const auto node = kube::Get(client, {model::Node::kKind, {}, pod.node});
  RETURN_IF_ERROR(node);
  Result<std::optional<model::Object>> lease;
  Result<std::set<std::string>> running;
  if (to_ready) {
    lease = kube::Get(client,
                      {model::Lease::kKind, model::Symbol(model::kNodeLeaseNamespace), pod.node});
    RETURN_IF_ERROR(lease);
    if (HasUnprobedContainer(pod)) running = RunningContainers(client, pod);
    RETURN_IF_ERROR(running);
  }
  const Result<Glimpse> latest = TakeGlimpse(client, pod);
  RETURN_IF_ERROR(latest);
  const Result<Time> now = client.Now().map([&](Time date) { return clock.ClusterTime(date); });
  RETURN_IF_ERROR(now);
  if (!first_) {
    first_ = *latest;
    deadline_ = *now + TimeToDecide(latest->details);
  }

  const auto* renewal = Held<model::Lease>(*lease);
  if (renewal != nullptr) {
    heartbeats_.Hear(*renewal, *now);
    deadline_ = std::max(deadline_, heartbeats_.InDoubtUntil(*renewal).time());
  }
  const Testimony testimony{
      pod, Held<model::Node>(*node), renewal, *now, *first_, *latest, *running, heartbeats_};
  Evidence evidence = to_ready ? WeighReady(testimony) : WeighNotServing(testimony);
  if (latest->details.resource_version != step.resource_version) {
    evidence = {Weight::kNotYet, {"the pod keeps changing"}};
  }
  if (evidence.weight == Weight::kNotYet && *now > deadline_) {
    evidence.weight = Weight::kRefused;
    evidence.facts.emplace_back("that did not settle it in the time that its probes need");
  }
  return evidence;
}

}  // namespace truestatus::repair
