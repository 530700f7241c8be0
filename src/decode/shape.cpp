#include <algorithm>

#include "base/text.h"
#include "decode/fields.h"
#include "model/descriptor.h"
#include "model/pod.h"

namespace truestatus::decode {
namespace {

using model::Kind;

// Sorted, a pod's status ends in startTime. In the API's own order it ends in qosClass.
std::string_view MissingEndOfPod(const Value& spec, const Value& status) {
  const bool running = status.Peek("phase").PeekText() == "Running";
  const bool started = status.Peek("hostIP") ||
                       (running && status.Peek("containerStatuses") && !status.Peek("podIP"));
  if (!status.Peek("phase")) return "status.phase";
  if (started && !status.Peek("startTime")) return "status.startTime";
  // What has no scheduler was trimmed by hand, and a kubelet drops the class of a pod it rejects.
  if (!spec.Peek("schedulerName") || status.Peek("reason") || status.Peek("qosClass")) return "";
  std::string_view first;
  status.ForEachMember([&](std::string_view key, const Value& /*member*/) {
    if (first.empty()) first = key;
  });
  return first == "conditions" ? "" : "status.qosClass";
}

// Of a list on the way, it takes the last element.
bool HasPath(Value value, std::string_view path) {
  for (const std::string_view member : Split(path, '.')) {
    const Value list = value;
    if (list.is_array()) list.ForEach([&](const Value& element) { value = element; });
    if (!member.empty()) value = value.Peek(member);
  }
  return static_cast<bool>(value);
}

}  // namespace

bool ReachesItsEnd(const Value& object, Kind kind) {
  return HasPath(object, model::DescriptorOf(kind).shape.last_field);
}

std::optional<Kind> KindByShape(const Value& object) {
  const auto has = [&](std::string_view path) { return HasPath(object, path); };
  // OpenShift's DeploymentConfig would pass for a Deployment.
  if (!has("metadata.name") || has("spec.triggers") || has("status.latestVersion")) return {};
  const model::Descriptor* best = nullptr;
  for (const model::Descriptor& one : model::Registry()) {
    const bool outranks = best == nullptr || one.shape.rank > best->shape.rank;
    if (outranks && std::ranges::any_of(one.shape.marks, has) && has(one.shape.also)) best = &one;
  }
  return best == nullptr ? std::nullopt : std::optional(best->kind);
}

std::string_view MissingPart(const Value& object, Kind kind, bool open_ended) {
  using Parts = model::Shape::Parts;
  const Parts parts = model::DescriptorOf(kind).shape.parts;
  if (parts == Parts::kOther) return "";
  const Value spec = object.Peek("spec");
  const Value status = object.Peek("status");
  const bool has_spec =
      spec.size() > 0 || (spec && model::DescriptorOf(kind).shape.spec_may_be_empty);
  if (parts != Parts::kStatus && !has_spec) return "spec";
  if (parts == Parts::kSpec) return "";
  const Value metadata = object.Peek("metadata");
  const bool starts_empty = parts == Parts::kSpecAndStatusThatStartsEmpty;
  if (status.size() == 0 && !(status && starts_empty && metadata.Peek("creationTimestamp")))
    return "status";
  if (kind != model::Pod::kKind || (!open_ended && status.Peek("phase"))) return "";
  // A kubelet lists a pod before it has a status for it. The API server gives each a phase.
  if (metadata.Peek("annotations").Peek(model::annotation::kConfigSource)) return "";
  return MissingEndOfPod(spec, status);
}

}  // namespace truestatus::decode
