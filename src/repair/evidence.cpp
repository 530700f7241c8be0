#include "repair/evidence.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"

namespace truestatus::repair {
namespace {

using model::Truth;

ProbeSettings SettingsOf(const Json& probe) {
  const auto number = [&](std::string_view key, int64_t fallback) {
    return std::clamp<int64_t>(IntegerAt(probe, {key}, fallback), 1, 86400);
  };
  return {.thresholds = {number("successThreshold", 1), number("failureThreshold", 3)},
          .period = Seconds{number("periodSeconds", 10)},
          .timeout = Seconds{number("timeoutSeconds", 1)},
          .runs_in_container = !At(probe, {"exec"}).is_null()};
}

Evidence Refused(std::string missing) { return {Weight::kRefused, {std::move(missing)}}; }

// Gathers the evidence of several containers: one refusal, or one wait, stands for all.
void Merge(Evidence& all, Evidence one) {
  if (one.weight > all.weight) {
    all = std::move(one);
  } else if (one.weight == all.weight) {
    all.facts.insert(all.facts.end(), one.facts.begin(), one.facts.end());
  }
}

Evidence WeighNode(const Testimony& testimony) {
  const std::string_view node = testimony.pod.node.view();
  if (testimony.node == nullptr || !testimony.node->ready.holds()) {
    return Refused(fmt::format("{} is not known to be Ready", node));
  }
  if (testimony.lease == nullptr || !testimony.lease->renewed) {
    return Refused(fmt::format("{} has no Lease in kube-node-lease", node));
  }
  const Seconds age =
      std::max(testimony.now - testimony.heartbeats.LastHeard(*testimony.lease).time(), Seconds{0});
  // A kubelet renews four times in each duration, so this allows for one late renewal.
  const Seconds oldest = testimony.lease->duration / 2;
  const bool may_advance = testimony.now < testimony.heartbeats.InDoubtUntil(*testimony.lease);
  const Weight if_late = may_advance ? Weight::kNotYet : Weight::kRefused;
  return {age <= oldest ? Weight::kEnough : if_late,
          {fmt::format("the Lease of {} was {}renewed {} ago", node, age <= oldest ? "" : "last ",
                       FormatAge(age))}};
}

Evidence WeighIdentity(const Testimony& testimony, const std::string& container) {
  const auto id_in = [&](const Glimpse& glimpse) {
    const auto found = glimpse.details.container_ids.find(container);
    return found == glimpse.details.container_ids.end() ? "" : found->second;
  };
  if (id_in(testimony.later).empty()) return Refused("container " + container + " has no id");
  if (id_in(testimony.earlier) != id_in(testimony.later)) {
    return Refused("container " + container + " was replaced while it was being watched");
  }
  return {Weight::kEnough, {}};
}

kube::ProbeVerdict ReadinessBetween(const Testimony& testimony, const std::string& container,
                                    const ProbeSettings& settings) {
  return kube::JudgeProbe(testimony.earlier.probes, testimony.later.probes,
                          {kube::KubeletUid(testimony.pod), container, kube::ProbeType::kReadiness},
                          settings.thresholds);
}

std::string ProbeFact(const std::string& container, const kube::ProbeCounts& counts) {
  return fmt::format("the readiness probe of container {} has just passed {} and failed {}",
                     container, Count(counts.successful, "time"),
                     Count(counts.failed + counts.unknown, "time"));
}

Evidence WeighContainerReady(const Testimony& testimony, const std::string& container) {
  const auto& probes = testimony.later.details.readiness_probes;
  const auto probe = probes.find(container);
  if (probe == probes.end()) {
    if (!testimony.running.contains(container)) {
      return Refused("the node does not list container " + container + " as running");
    }
    return {Weight::kEnough, {"container " + container + " has no probe, and the node runs it"}};
  }
  const kube::ProbeVerdict verdict = ReadinessBetween(testimony, container, probe->second);
  if (verdict.restarted) return Refused("the kubelet's probe counters began again");
  std::string fact = ProbeFact(container, verdict.between);
  if (verdict.between.failed + verdict.between.unknown > 0) return Refused(std::move(fact));
  return {verdict.passing == Truth::kTrue ? Weight::kEnough : Weight::kNotYet, {std::move(fact)}};
}

}  // namespace

PodDetails DetailsOf(const Json& pod) {
  PodDetails details;
  details.resource_version = static_cast<uint64_t>(
      ParseInteger(StringAt(pod, {"metadata", "resourceVersion"})).value_or(0));
  for (const std::string_view list : {"initContainerStatuses", "containerStatuses"}) {
    for (const Json& status : ArrayAt(pod, {"status", list})) {
      details.container_ids[StringAt(status, {"name"})] = StringAt(status, {"containerID"});
    }
  }
  for (const std::string_view list : {"initContainers", "containers"}) {
    for (const Json& container : ArrayAt(pod, {"spec", list})) {
      if (const Json& probe = At(container, {"readinessProbe"}); probe.is_object()) {
        details.readiness_probes[StringAt(container, {"name"})] = SettingsOf(probe);
      }
    }
  }
  return details;
}

Evidence WeighReady(const Testimony& testimony) {
  Evidence all = WeighNode(testimony);
  for (const model::ContainerSpec& container : testimony.pod.spec->containers) {
    if (container.role == model::ContainerRole::kInit) continue;
    Merge(all, WeighIdentity(testimony, container.name.str()));
    Merge(all, WeighContainerReady(testimony, container.name.str()));
  }
  if (all.weight == Weight::kEnough) all.facts.emplace_back("the container ids have not changed");
  return all;
}

Evidence WeighNotServing(const Testimony& testimony) {
  const bool node_ready = testimony.node != nullptr && testimony.node->ready.holds();
  Evidence waiting{Weight::kNotYet};
  Evidence against{Weight::kRefused};
  for (const auto& [container, settings] : testimony.later.details.readiness_probes) {
    if (settings.runs_in_container && !node_ready) continue;
    const kube::ProbeVerdict verdict = ReadinessBetween(testimony, container, settings);
    if (verdict.restarted) return Refused("the kubelet's probe counters began again");
    std::string fact = ProbeFact(container, verdict.between);
    if (verdict.passing == Truth::kFalse) return {Weight::kEnough, {std::move(fact)}};
    const bool may_yet_fail = verdict.between.successful + verdict.between.unknown == 0;
    (may_yet_fail ? waiting : against).facts.push_back(std::move(fact));
  }
  if (!waiting.facts.empty()) return waiting;
  against.facts.emplace_back(
      against.facts.empty() ? "it has no readiness probe that could show that it does not serve"
                            : "it may well still serve");
  return against;
}

bool HasStoppedForGood(const model::Pod& pod) {
  return pod.terminal() && !pod.containers.empty() &&
         std::ranges::none_of(pod.containers, [](const model::ContainerStatus& container) {
           return container.state == model::ContainerState::kRunning;
         });
}

Seconds TimeToDecide(const PodDetails& details) {
  constexpr Seconds kSlack{5};
  constexpr Seconds kLongest{300};
  Seconds slowest{0};
  for (const auto& [container, probe] : details.readiness_probes) {
    const int64_t attempts = std::max(probe.thresholds.success, probe.thresholds.failure);
    slowest = std::max(slowest, std::max(probe.period, probe.timeout) * attempts + probe.timeout);
  }
  return std::min(slowest + kSlack, kLongest);
}

}  // namespace truestatus::repair
