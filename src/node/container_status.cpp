#include "node/container_status.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/json.h"
#include "status/pod.h"

namespace truestatus::node {
namespace {

using model::Truth;

enum class Role : uint8_t { kServing, kInit, kEphemeral };

Json Exit(const cri::Container& container) {
  Json exit = {{"exitCode", container.exit_code}};
  if (!container.reason.empty()) exit["reason"] = container.reason;
  if (!container.message.empty()) exit["message"] = container.message;
  exit["startedAt"] = TimeJson(container.started);
  exit["finishedAt"] = TimeJson(container.finished);
  exit["containerID"] = container.id;
  return {{"terminated", std::move(exit)}};
}

// An exit that nobody saw, as the kubelet would put it.
Json AssumedExit(int code, std::string_view reason) {
  const Json exit = {
      {"exitCode", code}, {"reason", reason}, {"startedAt", nullptr}, {"finishedAt", nullptr}};
  return {{"terminated", exit}};
}

Json LostExit() { return AssumedExit(137, "ContainerStatusUnknown"); }

Json Waiting(std::string_view reason) {
  return {{"waiting", reason.empty() ? Json::object() : Json{{"reason", reason}}}};
}

// Corrects the status of one container.
class ContainerEdit {
 public:
  ContainerEdit(Json& entry, std::string path, Corrections& corrections)
      : entry_(entry), path_(std::move(path)), corrections_(corrections) {}

  // The runtime has no container of this name.
  void SetAbsent(std::string_view waiting_reason, bool must_have_completed) {
    if (Says("running")) {
      Set("lastState", LostExit());
      Set("state", Waiting(waiting_reason));
    } else if (must_have_completed && !Says("terminated")) {
      Set("state", AssumedExit(0, "Completed"));
    } else if (!Says("waiting") && !Says("terminated")) {
      Set("state", Waiting(waiting_reason));
    }
    Doubt(Says("terminated") ? "state.terminated" : "state.waiting.reason");
  }

  // The kubelet has removed it, to start all containers of the pod over.
  void SetRemoved() {
    if (!Says("running") && !Says("terminated")) return;
    Set("lastState", AssumedExit(137, status::kRestartingAll));
    Set("state", Waiting(status::kRestartingAll));
  }

  // It runs, but does not count as running before its postStart hook has ended.
  void SetInHook(const Instances& instances, std::string_view waiting_reason) {
    if (!Says("waiting") && !Says("terminated")) {
      Replace(instances);
      Set("state", Waiting(waiting_reason));
    }
    Doubt("state");
  }

  void SetPresent(const Instances& instances) {
    const cri::Container& newest = *instances.newest;
    same_container_ = StringAt(entry_, {"containerID"}) == newest.id;
    if (!same_container_) Replace(instances);
    switch (newest.state) {
      case cri::State::kRunning:
        if (!same_container_ || !Says("running")) {
          Set("state", {{"running", {{"startedAt", TimeJson(newest.started)}}}});
        }
        break;
      case cri::State::kExited:
        if (!KnowsExitOf(newest.id)) Set("state", Exit(newest));
        break;
      case cri::State::kCreated:
        if (!same_container_ || !Says("waiting")) Set("state", Waiting(""));
        break;
      case cri::State::kUnknown:
        if (!same_container_) Set("state", Waiting(""));
        if (Says("running")) Set("state", LostExit());
        Doubt("state");
        break;
    }
    if (!StringAt(entry_, {"state", "waiting", "reason"}).empty()) Doubt("state.waiting.reason");
  }

  // `probes` is null unless the container runs.
  void SetReadiness(Role role, const ContainerProbes* probes) {
    if (role == Role::kEphemeral) return;
    const bool started = probes != nullptr && Passes("started", probes->startup);
    bool ready = IntegerAt(entry_, {"state", "terminated", "exitCode"}, 1) == 0;
    if (role == Role::kServing) ready = started && Passes("ready", probes->readiness);
    Set("ready", ready);
    // Some kubelets leave it out, where it is false or everywhere.
    if (entry_.contains("started")) Set("started", started);
  }

 private:
  bool Says(std::string_view state) const { return At(entry_, {"state", state}).is_object(); }
  void Set(const std::string& key, Json value) {
    corrections_.Set(entry_, path_, key, std::move(value));
  }
  void Doubt(std::string_view field) {
    corrections_.unverified.push_back(fmt::format("{}.{}", path_, field));
  }

  // While it backs off, the kubelet calls an exited container waiting.
  bool KnowsExitOf(const std::string& id) const {
    if (!same_container_) return false;
    return Says("terminated") ||
           (Says("waiting") && StringAt(entry_, {"lastState", "terminated", "containerID"}) == id);
  }

  // The kubelet speaks of an earlier container, or of none.
  void Replace(const Instances& instances) {
    const cri::Container* previous = instances.previous.get();
    if (previous != nullptr && previous->state == cri::State::kExited) {
      if (StringAt(entry_, {"lastState", "terminated", "containerID"}) != previous->id) {
        Set("lastState", Exit(*previous));
      }
    } else if (Says("terminated")) {
      Set("lastState", entry_["state"]);
    }
    const cri::Container& newest = *instances.newest;
    // The kubelet's count never falls, though the runtime's does once the old logs are gone.
    Set("restartCount", std::max<int64_t>(newest.attempt, IntegerAt(entry_, {"restartCount"})));
    if (!newest.image.empty()) Set("image", newest.image);
    Set("imageID", newest.image_ref);
    Set("containerID", newest.id);
  }

  // With no current result, the kubelet's word stands, unless we last saw the probe fail.
  bool Passes(std::string_view field, const ProbeState& probe) {
    if (probe.current) return probe.passing == Truth::kTrue;
    Doubt(field);
    const bool claimed = BoolAt(entry_, {field}, BoolAt(entry_, {"ready"}));
    return same_container_ && claimed && probe.passing != Truth::kFalse;
  }

  Json& entry_;
  std::string path_;
  Corrections& corrections_;
  bool same_container_ = false;
};

class ContainerLists {
 public:
  ContainerLists(const Json& spec, const model::Pod& claimed, const PodFacts& facts, Json& status,
                 Corrections& corrections)
      : spec_(spec), claimed_(claimed), facts_(facts), status_(status), corrections_(corrections) {}

  void Correct(std::string_view spec_key, const std::string& status_key, Role role) {
    bool added = false;
    for (const Json& container : ArrayAt(spec_, {spec_key})) {
      const std::string name = StringAt(container, {"name"});
      const std::string path = fmt::format("status.{}[{}]", status_key, name);
      Json* entry =
          status_.contains(status_key) ? FindEntry(status_[status_key], "name", name) : nullptr;
      if (entry != nullptr) {
        CorrectOne(container, role, {*entry, path, corrections_});
        continue;
      }
      // A pod that the kubelet refused has no statuses, and is to get none.
      if (InstancesOf(name) == nullptr && claimed_.terminal()) continue;
      if (!status_[status_key].is_array()) status_[status_key] = Json::array();
      status_[status_key].push_back(NewEntry(container, role, path));
      added = true;
    }
    // The kubelet keeps init containers in the order of the spec, and sorts the rest.
    if (added && role != Role::kInit) {
      std::ranges::sort(status_[status_key].get_ref<Json::array_t&>(), {},
                        [](const Json& entry) { return StringAt(entry, {"name"}); });
    }
  }

 private:
  const Instances* InstancesOf(const std::string& name) const {
    const auto found = facts_.runtime.containers.find(name);
    return found != facts_.runtime.containers.end() && found->second.newest ? &found->second
                                                                            : nullptr;
  }

  bool PastInitialization() const {
    return std::ranges::any_of(ArrayAt(spec_, {"containers"}), [&](const Json& container) {
      return InstancesOf(StringAt(container, {"name"})) != nullptr;
    });
  }

  bool RestartsInPlace() const {
    return claimed_.active() && facts_.runtime.live() && status::CanRestartAll(*claimed_.spec);
  }

  Json NewEntry(const Json& container, Role role, const std::string& path) {
    Json entry = {{"name", At(container, {"name"})},
                  {"state", Json::object()},
                  {"lastState", Json::object()},
                  {"ready", false},
                  {"restartCount", 0},
                  {"image", StringAt(container, {"image"})},
                  {"imageID", ""}};
    if (role != Role::kEphemeral) entry["started"] = false;
    Corrections details;
    CorrectOne(container, role, {entry, path, details});
    corrections_.corrected.push_back(path);
    std::ranges::move(details.unverified, std::back_inserter(corrections_.unverified));
    return entry;
  }

  void CorrectOne(const Json& container, Role role, ContainerEdit edit) const {
    const std::string name = StringAt(container, {"name"});
    const bool sidecar = role == Role::kInit && StringAt(container, {"restartPolicy"}) == "Always";
    if (sidecar) role = Role::kServing;
    const std::string_view waiting_reason =
        ArrayAt(spec_, {"initContainers"}).empty() ? "ContainerCreating" : "PodInitializing";
    const Instances* instances = InstancesOf(name);
    if (instances == nullptr) {
      const bool completed = role == Role::kInit && PastInitialization();
      if (!completed && role != Role::kEphemeral && RestartsInPlace()) edit.SetRemoved();
      edit.SetAbsent(waiting_reason, completed);
    } else if (facts_.in_hook.contains(name)) {
      edit.SetInHook(*instances, waiting_reason);
      return edit.SetReadiness(role, nullptr);
    } else {
      edit.SetPresent(*instances);
    }
    const auto probes = facts_.probes.find(name);
    edit.SetReadiness(role, probes != facts_.probes.end() ? &probes->second : nullptr);
  }

  const Json& spec_;
  const model::Pod& claimed_;
  const PodFacts& facts_;
  Json& status_;
  Corrections& corrections_;
};

}  // namespace

void CorrectContainers(const Json& spec, const model::Pod& claimed, const PodFacts& facts,
                       Json& status, Corrections& corrections) {
  ContainerLists lists(spec, claimed, facts, status, corrections);
  lists.Correct("initContainers", "initContainerStatuses", Role::kInit);
  lists.Correct("containers", "containerStatuses", Role::kServing);
  lists.Correct("ephemeralContainers", "ephemeralContainerStatuses", Role::kEphemeral);
}

}  // namespace truestatus::node
