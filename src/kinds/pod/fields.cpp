#include <algorithm>

#include "base/text.h"
#include "decode/fields.h"
#include "kinds/describe.h"
#include "kinds/pod/pod.h"

namespace truestatus::kinds {
namespace {

std::optional<model::RestartPolicy> ReadRestartPolicy(const Value& policy) {
  using enum model::RestartPolicy;
  return decode::Choose<std::optional<model::RestartPolicy>>(
      policy, {{"Always", kAlways}, {"OnFailure", kOnFailure}, {"Never", kNever}}, std::nullopt);
}

model::RestartRule ReadRestartRule(const Value& rule) {
  const Value codes = rule["exitCodes"];
  return {codes["operator"].Text() != "NotIn",
          codes["values"].Map([](const Value& code) { return code.Count(); }),
          rule["action"].Text() == "RestartAllContainers"};
}

model::Resources ReadResources(const Value& resources) {
  if (!resources) return {};
  return {decode::ReadLabels(resources["requests"]), decode::ReadLabels(resources["limits"])};
}

bool ReachesOtherNamespaces(const Value& affinity) {
  bool reaches = false;
  const auto look = [&](const Value& term) {
    reaches = reaches || term["namespaces"].size() > 0 || term["namespaceSelector"];
  };
  for (const Value& side : {affinity["podAffinity"], affinity["podAntiAffinity"]}) {
    side["requiredDuringSchedulingIgnoredDuringExecution"].ForEach(look);
    side["preferredDuringSchedulingIgnoredDuringExecution"].ForEach(
        [&](const Value& weighted) { look(weighted["podAffinityTerm"]); });
  }
  return reaches;
}

model::ContainerSpec ReadContainer(const Value& container, model::ContainerRole role) {
  model::ContainerSpec spec{
      .name = container["name"].Name(),
      .role = role,
      .has_readiness_probe = static_cast<bool>(container["readinessProbe"]),
      .has_startup_probe = static_cast<bool>(container["startupProbe"]),
      .has_post_start_hook = static_cast<bool>(container["lifecycle"]["postStart"]),
      .restart_policy = ReadRestartPolicy(container["restartPolicy"]),
      .restart_rules = container["restartPolicyRules"].Map(ReadRestartRule),
      .resources = ReadResources(container["resources"]),
  };
  if (role == model::ContainerRole::kInit && spec.restart_policy == model::RestartPolicy::kAlways) {
    spec.role = model::ContainerRole::kSidecar;
  }
  container["ports"].ForEach([&](const Value& port) {
    if (port["name"].Text().empty()) return;
    spec.named_ports.push_back({port["name"].Name(), decode::ReadProtocol(port["protocol"]),
                                port["containerPort"].Count()});
  });
  return spec;
}

model::PodSpec ReadPodSpec(const Value& spec) {
  model::PodSpec result{
      .readiness_gates = spec["readinessGates"].Map(
          [](const Value& gate) { return gate["conditionType"].Name(); }),
      .restart_policy =
          ReadRestartPolicy(spec["restartPolicy"]).value_or(model::RestartPolicy::kAlways),
  };
  // One pass, since a spec has many members and most of these are absent.
  spec.ForEachMember([&](std::string_view key, const Value& value) {
    if (key == "hostNetwork") result.host_network = value.Flag();
    if (key == "activeDeadlineSeconds") result.has_deadline = static_cast<bool>(value);
    if (key == "affinity") result.cross_namespace_affinity = ReachesOtherNamespaces(value);
    if (key == "priorityClassName") result.priority_class = value.Name();
    if (key == "resources") result.resources = ReadResources(value);
    if (key == "overhead") result.overhead = decode::ReadLabels(value);
  });
  const Value init = spec["initContainers"];
  const Value regular = spec["containers"];
  result.containers.reserve(init.size() + regular.size());
  init.ForEach([&](const Value& container) {
    result.containers.push_back(ReadContainer(container, model::ContainerRole::kInit));
  });
  regular.ForEach([&](const Value& container) {
    result.containers.push_back(ReadContainer(container, model::ContainerRole::kRegular));
  });
  return result;
}

// The DaemonSet controller pins a pod to its node with a term on metadata.name.
model::Symbol WantedNode(const Value& spec) {
  const Value affinity = spec["affinity"]["nodeAffinity"];
  std::optional<model::Symbol> wanted;
  affinity["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"].ForEach(
      [&](const Value& term) {
        for (const model::Requirement& field : term["matchFields"].Map(decode::ReadRequirement)) {
          if (wanted || field.key != "metadata.name" || field.op != model::Operator::kIn) continue;
          wanted = field.values.size() == 1 ? field.values.front() : model::Symbol();
        }
      });
  return wanted.value_or(model::Symbol());
}

model::ContainerStatus ReadContainerStatus(const Value& container) {
  model::ContainerStatus status{.name = container["name"].Name(),
                                .ready = container["ready"].Flag(),
                                .started = decode::ReadOptionalFlag(container["started"]),
                                .restart_count = container["restartCount"].Count()};
  const Value state = container["state"];
  const Value terminated = state["terminated"];
  if (const Value exit = terminated ? terminated : container["lastState"]["terminated"]) {
    status.exit_code = exit["exitCode"].Count();
    status.exit_reason = exit["reason"].Name();
    status.since = exit["finishedAt"].When();
  }
  if (const Value running = state["running"]) {
    status.state = model::ContainerState::kRunning;
    status.since = running["startedAt"].When();
  } else if (terminated) {
    status.state = model::ContainerState::kTerminated;
    status.reason = status.exit_reason;
  } else {
    status.reason = state["waiting"]["reason"].Name();
    status.message = state["waiting"]["message"].Message();
    status.image = container["image"].Name();
  }
  return status;
}

std::vector<model::ContainerStatus> ReadContainerStatuses(const Value& status) {
  std::vector<model::ContainerStatus> all = status["containerStatuses"].Map(ReadContainerStatus);
  status["initContainerStatuses"].ForEach(
      [&](const Value& container) { all.push_back(ReadContainerStatus(container)); });
  return all;
}

bool WorthKeeping(std::string_view type, model::Truth status, const model::PodSpec& spec) {
  const auto is_type = [&](const model::Symbol& gate) { return gate == type; };
  if (std::ranges::any_of(spec.readiness_gates, is_type)) return true;
  if (status != model::Truth::kTrue) return type == "PodScheduled";
  return type == "DisruptionTarget" || type == "AllContainersRestarting";
}

// The kubelet writes "containers with unready status: [app proxy]".
bool BlamesHiddenContainer(std::string_view message, const model::PodSpec& spec) {
  const size_t bracket = message.rfind('[');
  if (!message.starts_with("containers with ") || !message.ends_with(']') ||
      bracket == std::string_view::npos) {
    return false;
  }
  const auto is_hidden = [&](std::string_view name) {
    return !name.empty() &&
           std::ranges::none_of(spec.containers, [&](const auto& one) { return one.name == name; });
  };
  return std::ranges::any_of(Split(message.substr(bracket + 1, message.size() - bracket - 2), ' '),
                             is_hidden);
}

void ReadPodCondition(const Value& condition, model::Pod& pod) {
  const std::string_view type = condition["type"].Text();
  const model::Truth status = decode::ReadTruth(condition["status"]);
  const model::Stamp since = condition["lastTransitionTime"].When();
  pod.status_changed = std::max(pod.status_changed, since);
  model::PodCondition* const slot = type == "Ready"             ? &pod.ready
                                    : type == "ContainersReady" ? &pod.containers_ready
                                    : type == "Initialized"     ? &pod.initialized
                                                                : nullptr;
  if (slot != nullptr) *slot = {status, condition["reason"].Name(), since};
  if (slot != nullptr && status == model::Truth::kFalse) {
    pod.blames_hidden_container |= BlamesHiddenContainer(condition["message"].Text(), *pod.spec);
  }
  if (WorthKeeping(type, status, *pod.spec)) {
    pod.other_conditions.push_back(decode::ReadCondition(condition));
  }
}

void ReadPodAddress(const Value& ip, model::Pod& pod) {
  const std::string_view text = ip.Text();
  const bool is_v6 = text.find(':') != std::string_view::npos && !model::IsRedacted(text);
  model::Symbol& slot = is_v6 ? pod.ipv6 : pod.ipv4;
  if (slot.empty()) slot = decode::ReadAddress(ip);
}

model::Phase ReadPhase(const Value& phase) {
  using enum model::Phase;
  return decode::Choose(phase,
                        {{"Running", kRunning},
                         {"Pending", kPending},
                         {"Succeeded", kSucceeded},
                         {"Failed", kFailed},
                         {"", kAbsent}},
                        kUnknown);
}

void ReadClaim(const Value& volume, model::Pod& pod) {
  if (const Value claim = volume["persistentVolumeClaim"]) {
    pod.claims.push_back(claim["claimName"].Name());
  } else if (volume["ephemeral"]) {
    pod.claims.push_back(
        model::Symbol(pod.meta.name.str().append("-").append(volume["name"].Text())));
  }
}

bool IsResizing(const Value& status, const model::Pod& pod) {
  bool resizing = !status["resize"].Text().empty();
  if (pod.meta.generation <= 1) return resizing;
  for (const char* list : {"containerStatuses", "initContainerStatuses"}) {
    status[list].ForEach([&](const Value& container) {
      const auto spec = std::ranges::find(pod.spec->containers, container["name"].Name(),
                                          &model::ContainerSpec::name);
      const Value has = container["resources"];
      resizing = resizing || (has && spec != pod.spec->containers.end() &&
                              ReadResources(has) != spec->resources);
    });
  }
  return resizing;
}

// Lets pods that are alike share one PodSpec. Each slot remembers the last spec that fell in it.
class SpecCache {
 public:
  std::shared_ptr<const model::PodSpec> Share(model::PodSpec spec);

 private:
  static constexpr size_t kSlots = 4093;
  std::vector<std::shared_ptr<const model::PodSpec>> slots_{kSlots};
};

std::shared_ptr<const model::PodSpec> SpecCache::Share(model::PodSpec spec) {
  size_t hash = spec.readiness_gates.size() * 3 + static_cast<size_t>(spec.restart_policy);
  const auto mix = [&](size_t part) { hash = hash * 1000003 + part; };
  for (const model::ContainerSpec& container : spec.containers) {
    mix(container.name.id());
    mix(container.resources.requests.id());
    mix((container.has_readiness_probe ? 1 : 0) + (container.has_startup_probe ? 2 : 0));
    for (const model::Port& port : container.named_ports) mix(port.name.id() + port.number);
  }
  std::shared_ptr<const model::PodSpec>& slot = slots_[hash % kSlots];
  if (!slot || *slot != spec) slot = std::make_shared<const model::PodSpec>(std::move(spec));
  return slot;
}

}  // namespace

void ReadPod(const Value& object, model::Pod& pod) {
  thread_local SpecCache specs;
  object["metadata"]["finalizers"].ForEach([&](const Value& finalizer) {
    pod.tracked_by_job |= finalizer.Text() == "batch.kubernetes.io/job-tracking";
  });
  const Value spec = object["spec"];
  const Value status = object["status"];
  pod.spec = specs.Share(ReadPodSpec(spec));
  pod.node = spec["nodeName"].Name();
  if (pod.node.empty()) pod.wanted_node = WantedNode(spec);

  spec["volumes"].ForEach([&](const Value& volume) { ReadClaim(volume, pod); });
  pod.resizing = IsResizing(status, pod);
  if (const Value metadata = object["metadata"]; pod.meta.deleting()) {
    // The grace is in deletionTimestamp already, and a quota adds it again.
    const std::optional<int64_t> grace = metadata["deletionGracePeriodSeconds"].Whole();
    if (grace)
      pod.uncharged_at = metadata["deletionTimestamp"].When().After(
          Seconds{std::clamp<int64_t>(*grace, 0, UINT32_MAX)});
  }

  pod.phase = ReadPhase(status["phase"]);
  pod.reason = status["reason"].Name();
  pod.message = status["message"].Message();
  ReadPodAddress(status["podIP"], pod);
  status["podIPs"].ForEach([&](const Value& entry) { ReadPodAddress(entry["ip"], pod); });
  status["conditions"].ForEach([&](const Value& condition) { ReadPodCondition(condition, pod); });
  const std::vector<model::ContainerStatus> containers = ReadContainerStatuses(status);
  for (const model::ContainerStatus& container : containers) {
    pod.status_changed = std::max(pod.status_changed, container.since);
  }
  pod.containers = model::SharedList<model::ContainerStatus>(containers);
  decode::Touch(pod.meta, pod.status_changed);
}

}  // namespace truestatus::kinds
