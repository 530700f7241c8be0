#include "node/evidence.h"

#include <algorithm>

#include "base/json.h"
#include "report/json.h"

namespace truestatus::node {
namespace {

constexpr std::string_view kEvidenceKind = "NodeEvidence";

Json ToJson(const model::ContainerWitness& witness) {
  Json json = {{"name", witness.name.view()}};
  if (witness.state) json["state"] = Name(*witness.state);
  if (witness.ready != model::Truth::kUnknown) json["ready"] = witness.ready == model::Truth::kTrue;
  if (witness.since) json["since"] = FormatTime(witness.since.time());
  if (witness.startup_skipped) json["startupSkipped"] = true;
  return json;
}

model::ContainerWitness ReadWitness(const Json& json) {
  using model::ContainerState;
  model::ContainerWitness witness{.name = model::Symbol(StringAt(json, {"name"}))};
  for (const ContainerState state :
       {ContainerState::kWaiting, ContainerState::kRunning, ContainerState::kTerminated}) {
    if (StringAt(json, {"state"}) == Name(state)) witness.state = state;
  }
  if (At(json, {"ready"}).is_boolean()) witness.ready = model::TruthOf(BoolAt(json, {"ready"}));
  witness.since = ParseTime(StringAt(json, {"since"})).value_or(Time());
  witness.startup_skipped = BoolAt(json, {"startupSkipped"});
  return witness;
}

void EraseWording(Json& value) {
  for (const char* key :
       {"message", "image", "imageID", "volumeMounts", "user", "resources", "allocatedResources"}) {
    if (value.is_object()) value.erase(key);
  }
  if (value.is_structured()) std::for_each(value.begin(), value.end(), EraseWording);
}

}  // namespace

std::string WriteEvidence(const std::vector<PodEvidence>& pods) {
  Json document = report::Document(kEvidenceKind);
  Json& list = document["pods"] = Json::array();
  for (const PodEvidence& pod : pods) {
    Json entry = {{"uid", pod.uid}, {"containers", Json::array()}};
    for (const auto& witness : pod.containers) entry["containers"].push_back(ToJson(witness));
    if (std::optional<Json> listed = ParseJson(pod.static_pod_json)) entry["staticPod"] = *listed;
    list.push_back(std::move(entry));
  }
  return DumpJson(document) + '\n';
}

std::optional<std::vector<PodEvidence>> ReadEvidence(std::string_view text) {
  const std::optional<Json> document = ParseJson(text);
  if (!document || StringAt(*document, {"kind"}) != kEvidenceKind) return std::nullopt;
  std::vector<PodEvidence> pods;
  for (const Json& entry : ArrayAt(*document, {"pods"})) {
    PodEvidence& pod = pods.emplace_back(PodEvidence{.uid = StringAt(entry, {"uid"})});
    for (const Json& witness : ArrayAt(entry, {"containers"})) {
      pod.containers.push_back(ReadWitness(witness));
    }
    const Json& listed = At(entry, {"staticPod"});
    if (listed.is_object()) pod.static_pod_json = DumpJson(listed);
  }
  return pods;
}

std::string StatusOnly(std::string_view pod_json) {
  const Json pod = ParseJson(pod_json).value_or(Json());
  Json cut = {{"metadata", Json::object()}, {"status", At(pod, {"status"})}};
  for (const char* key : {"name", "namespace", "uid"})
    cut["metadata"][key] = At(pod, {"metadata", key});
  cut["metadata"]["annotations"][std::string(model::annotation::kConfigSource)] =
      At(pod, {"metadata", "annotations", model::annotation::kConfigSource});
  EraseWording(cut["status"]);
  return DumpJson(cut);
}

}  // namespace truestatus::node
