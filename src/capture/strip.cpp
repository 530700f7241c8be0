#include "capture/strip.h"

#include <fmt/core.h>

#include "base/json.h"
#include "decode/decoder.h"
#include "model/descriptor.h"
#include "model/meta.h"
#include "model/refusal.h"
#include "model/selector_syntax.h"

namespace truestatus::capture {
namespace {

// A capture holds only the fields on a kind's allow-list, its Descriptor's `captured`. These are
// the parts that the lists share. In both:
//   1         keeps a value whole
//   {...}     keeps those members, of an object or of each in a list; {} only that it is there
//   "name"    applies the rule of that name, or "message", "annotations" or "scalar",
//             which are code
//   "digest"  as a member, adds the digest of the whole template
constexpr std::string_view kSharedRules = R"({
"metadata": {
  "name": 1, "namespace": 1, "uid": 1, "resourceVersion": 1, "generation": 1, "labels": 1,
  "creationTimestamp": 1, "deletionTimestamp": 1, "deletionGracePeriodSeconds": 1,
  "finalizers": 1, "annotations": "annotations",
  "ownerReferences": {"apiVersion": 1, "kind": 1, "name": 1, "uid": 1, "controller": 1},
  "managedFields": {"manager": 1, "time": 1, "fieldsV1": {"f:spec": {}}}},
"conditions": {
  "type": 1, "status": 1, "reason": 1, "message": "message", "lastTransitionTime": 1,
  "lastUpdateTime": 1, "lastHeartbeatTime": 1, "lastProbeTime": 1},
"affinity": {
  "nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": 1},
  "podAffinity": "podAffinity", "podAntiAffinity": "podAffinity"},
"podAffinity": {
  "requiredDuringSchedulingIgnoredDuringExecution": "term",
  "preferredDuringSchedulingIgnoredDuringExecution": {"podAffinityTerm": "term"}},
"term": {"namespaces": 1, "namespaceSelector": {}},
"resources": {"requests": 1, "limits": 1},
"template": {"digest": 1, "metadata": {"labels": 1}},
"container": {
  "name": 1, "readinessProbe": {}, "startupProbe": {}, "restartPolicy": 1, "restartPolicyRules": 1,
  "lifecycle": {"postStart": {}}, "ports": {"name": 1, "protocol": 1, "containerPort": 1},
  "resources": "resources"},
"state": {
  "waiting": {"reason": 1}, "running": {"startedAt": 1},
  "terminated": {"exitCode": 1, "reason": 1, "startedAt": 1, "finishedAt": 1}},
"containerStatus": {
  "name": 1, "ready": 1, "started": 1, "restartCount": 1, "state": "state", "lastState": "state",
  "resources": "resources"},
"address": {"ip": 1, "targetRef": "target"},
"target": {"kind": 1, "name": 1, "uid": 1},
"port": {"name": 1, "protocol": 1, "port": 1, "targetPort": 1, "nodePort": 1}
})";

const Json& RuleNamed(std::string_view name) {
  static const Json kRules = [] {
    Json rules = ParseJson(kSharedRules).value();
    for (const model::Descriptor& one : model::Registry()) {
      if (one.kind->custom) break;
      rules[model::KindAndGroup(one.kind->name, one.kind->api_version)] =
          ParseJson(one.captured).value();
    }
    return rules;
  }();
  return At(kRules, {name});
}

// "containers with unready status: [app proxy]", which can name one that the spec does not show.
std::string BlamedContainers(std::string_view message) {
  for (const std::string_view state : {"unready", "incomplete", "unknown"}) {
    const std::string lead = fmt::format("containers with {} status: [", state);
    if (!message.starts_with(lead) || !message.ends_with(']')) continue;
    const std::string_view names = message.substr(lead.size(), message.size() - lead.size() - 1);
    if (names.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789- ") == std::string::npos) {
      return fmt::format("{}{}]", lead, names);
    }
  }
  return "";
}

// A message can quote a command, a probe's output or a refused value. So of those that bear on a
// verdict the known parts are written anew, and of the rest nothing.
Json KeepMessage(const Json& event_or_condition) {
  const std::string message = StringAt(event_or_condition, {"message"});
  const std::string reason = StringAt(event_or_condition, {"reason"});
  std::string kept;
  if (reason == "FailedCreate" || reason == "ReplicaSetCreateError") {
    kept = model::ParseRefusal(message).str();
  } else if (reason.starts_with("ContainersNot")) {
    kept = BlamedContainers(message);
  }
  return kept.empty() && !message.empty() ? "(not captured)" : kept;
}

Json KeepAnnotations(const Json& annotations) {
  Json kept = Json::object();
  for (const std::string_view key : model::annotation::kKept) {
    if (const Json& value = At(annotations, {key}); value.is_string()) kept[key] = value;
  }
  for (const std::string_view key : model::kNodeSelectorAnnotations) {
    if (At(annotations, {key}).is_null()) continue;
    kept[key] =
        model::ParseSelector(StringAt(annotations, {key})).value_or(model::Selector()).str();
  }
  if (!At(annotations, {model::kOpenShiftUidRange}).is_null()) kept[model::kOpenShiftUidRange] = "";
  if (const auto time = ParseTime(StringAt(annotations, {model::kTriggerTimeAnnotation}))) {
    kept[model::kTriggerTimeAnnotation] = FormatTime(*time);
  }
  constexpr std::string_view kLeader = "control-plane.alpha.kubernetes.io/leader";
  if (!At(annotations, {kLeader}).is_null()) kept[kLeader] = "";
  return kept;
}

Json Keep(const Json& value, const Json& rule) {
  if (rule.is_number()) return value;
  if (rule.is_string()) {
    const auto& name = rule.get_ref<const std::string&>();
    if (name == "scalar") return value.is_structured() ? Keep(value, Json::object()) : value;
    return name == "annotations" ? KeepAnnotations(value) : Keep(value, RuleNamed(name));
  }
  const bool digested = At(rule, {"digest"}).is_number();
  Json kept = value.is_array() && !digested ? Json::array() : Json::object();
  if (kept.is_array()) {
    for (const Json& element : value) kept.push_back(Keep(element, rule));
    return kept;
  }
  for (const auto& [key, member_rule] : rule.items()) {
    const Json& member = At(value, {key});
    if ((digested && key == "digest") || member.is_null()) continue;
    kept[key] = member_rule == "message" ? KeepMessage(value) : Keep(member, member_rule);
  }
  if (digested) {
    kept[decode::kDigestKey] =
        fmt::format("{:016x}", decode::TemplateDigest(DumpJson(value)).value_or(0));
  }
  return kept;
}

}  // namespace

Result<Json> Strip(model::Kind kind, std::string_view json) {
  const std::optional<Json> object = ParseJson(json);
  if (!object || !object->is_object()) {
    return Fail({ErrorCode::kBadInput, fmt::format("cannot capture a {}", kind->name),
                 "the server's JSON is malformed or nested too deeply"});
  }
  Json kept{{"apiVersion", kind->api_version},
            {"kind", kind->name},
            {"metadata", Keep(At(*object, {"metadata"}), RuleNamed("metadata"))}};
  if (!kind->custom) {
    kept.update(Keep(*object, RuleNamed(model::KindAndGroup(kind->name, kind->api_version))));
    return kept;
  }
  kept.update(Keep(*object, ParseJson(model::DescriptorOf(kind).captured).value()),
              /*merge_objects=*/true);
  // An empty status would read as one that no operator has written.
  if (At(*object, {"status"}).is_object() && !At(*object, {"status"}).empty())
    kept["status"]["truestatus/written"] = true;
  return kept;
}

}  // namespace truestatus::capture
