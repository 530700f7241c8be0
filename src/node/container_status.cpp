#include <algorithm>

#include "node/draft.h"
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
  ContainerEdit(Json& entry, std::string path, Draft& draft)
      : entry_(entry), path_(std::move(path)), draft_(draft) {}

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
  void Set(const std::string& key, Json value) { draft_.Set(entry_, path_, key, std::move(value)); }
  void Doubt(std::string_view field) {
    draft_.unverified.push_back(fmt::format("{}.{}", path_, field));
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
  Draft& draft_;
  bool same_container_ = false;
};

void CorrectContainer(const Json& container, Role role, const model::Pod& claimed,
                      const Draft& draft, ContainerEdit edit) {
  const PodFacts& facts = draft.facts;
  const std::string name = StringAt(container, {"name"});
  const bool sidecar = role == Role::kInit && StringAt(container, {"restartPolicy"}) == "Always";
  if (sidecar) role = Role::kServing;
  const std::string_view waiting_reason =
      ArrayAt(draft.spec, {"initContainers"}).empty() ? "ContainerCreating" : "PodInitializing";
  const auto exists = [&](const Json& one) {
    return facts.runtime.Newest(StringAt(one, {"name"})) != nullptr;
  };
  if (!exists(container)) {
    const bool completed =
        role == Role::kInit && std::ranges::any_of(ArrayAt(draft.spec, {"containers"}), exists);
    const bool restarts_in_place =
        claimed.active() && facts.runtime.live() && status::CanRestartAll(*claimed.spec);
    if (!completed && role != Role::kEphemeral && restarts_in_place) edit.SetRemoved();
    edit.SetAbsent(waiting_reason, completed);
  } else if (facts.in_hook.contains(name)) {
    edit.SetInHook(facts.runtime.containers.at(name), waiting_reason);
    return edit.SetReadiness(role, nullptr);
  } else {
    edit.SetPresent(facts.runtime.containers.at(name));
  }
  const auto probes = facts.probes.find(name);
  edit.SetReadiness(role, probes != facts.probes.end() ? &probes->second : nullptr);
}

void CorrectList(std::string_view spec_key, const std::string& key, Role role,
                 const model::Pod& claimed, Draft& draft) {
  Json& status = draft.status;
  bool added = false;
  for (const Json& container : ArrayAt(draft.spec, {spec_key})) {
    const std::string name = StringAt(container, {"name"});
    const std::string path = fmt::format("status.{}[{}]", key, name);
    if (Json* entry = status.contains(key) ? FindEntry(status[key], "name", name) : nullptr) {
      CorrectContainer(container, role, claimed, draft, {*entry, path, draft});
      continue;
    }
    // A pod that the kubelet refused has no statuses, and is to get none.
    if (draft.facts.runtime.Newest(name) == nullptr && claimed.terminal()) continue;
    Json entry = {{"name", At(container, {"name"})},
                  {"state", Json::object()},
                  {"lastState", Json::object()},
                  {"ready", false},
                  {"restartCount", 0},
                  {"image", StringAt(container, {"image"})},
                  {"imageID", ""}};
    if (role != Role::kEphemeral) entry["started"] = false;
    draft.corrected.push_back(path);
    const size_t noted = draft.corrected.size();
    CorrectContainer(container, role, claimed, draft, {entry, path, draft});
    draft.corrected.resize(noted);  // A new entry is one correction, whatever its fields.
    if (!status[key].is_array()) status[key] = Json::array();
    status[key].push_back(std::move(entry));
    added = true;
  }
  // The kubelet keeps init containers in the order of the spec, and sorts the rest.
  if (added && role != Role::kInit) {
    std::ranges::sort(status[key].get_ref<Json::array_t&>(), {},
                      [](const Json& entry) { return StringAt(entry, {"name"}); });
  }
}

}  // namespace

void CorrectContainers(const model::Pod& claimed, Draft& draft) {
  CorrectList("initContainers", "initContainerStatuses", Role::kInit, claimed, draft);
  CorrectList("containers", "containerStatuses", Role::kServing, claimed, draft);
  CorrectList("ephemeralContainers", "ephemeralContainerStatuses", Role::kEphemeral, claimed,
              draft);
}

}  // namespace truestatus::node
