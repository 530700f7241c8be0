#include "kube/write.h"

#include <fmt/core.h>

#include <random>

#include "base/json.h"
#include "kube/resource.h"
#include "model/evidence.h"

namespace truestatus::kube {
namespace {

Query AsOurManager() { return {{"fieldManager", std::string(model::kFieldManager)}}; }

std::string Located(const model::ObjectKey& object) {
  if (object.ns.empty()) return object.str();
  return fmt::format("{} in namespace {}", object.str(), object.ns.view());
}

// Cut between characters.
std::string CutTo(std::string_view text, size_t size) {
  if (text.size() <= size) return std::string(text);
  while (size > 0 && (static_cast<unsigned char>(text[size]) & 0xC0) == 0x80) --size;
  return std::string(text.substr(0, size));
}

std::string NewEventName(std::string_view object_name) {
  constexpr size_t kLongestStem = 200;
  std::string stem = CutTo(object_name, kLongestStem);
  while (stem.ends_with('.') || stem.ends_with('-')) stem.pop_back();
  std::random_device random;
  return fmt::format("{}.{:08x}{:08x}", stem, random(), random());
}

}  // namespace

std::string_view Name(PatchType type) { return type == PatchType::kMerge ? "merge" : "strategic"; }

Result<> Apply(const Client& client, const Patch& patch) {
  const std::string part = patch.subresource.empty() ? "" : "the " + patch.subresource + " of ";
  RETURN_IF_ERROR(client.Fetch({.method = "PATCH",
                                .path = PathOf(patch.object, patch.subresource),
                                .query = AsOurManager(),
                                .body = patch.body,
                                .content_type = patch.type == PatchType::kMerge
                                                    ? "application/merge-patch+json"
                                                    : "application/strategic-merge-patch+json",
                                .action = "patch " + part + Located(patch.object)}));
  return {};
}

Result<> PostEvent(const Client& client, const EventReport& event) {
  constexpr size_t kLongestMessage = 1024;
  const Result<Time> now = client.Now();
  RETURN_IF_ERROR(now);
  const model::KindInfo& kind = *event.about.kind;
  const std::string_view ns = kind.namespaced ? event.about.ns.view() : "default";
  const Json body = {
      {"apiVersion", "v1"},
      {"kind", "Event"},
      {"metadata", {{"name", NewEventName(event.about.name.view())}, {"namespace", ns}}},
      {"involvedObject",
       {{"apiVersion", kind.api_version},
        {"kind", kind.name},
        {"namespace", event.about.ns.view()},
        {"name", event.about.name.view()},
        {"uid", event.uid}}},
      {"type", event.warning ? "Warning" : "Normal"},
      {"reason", event.reason},
      {"message", CutTo(event.message, kLongestMessage)},
      {"source", {{"component", model::kFieldManager}}},
      {"reportingComponent", model::kFieldManager},
      {"firstTimestamp", FormatTime(*now)},
      {"lastTimestamp", FormatTime(*now)},
      {"count", 1}};
  RETURN_IF_ERROR(client.Fetch({.method = "POST",
                                .path = ResourceOf(model::Event::kKind).Path(ns),
                                .query = AsOurManager(),
                                .body = DumpJson(body),
                                .action = "record an Event for " + Located(event.about)}));
  return {};
}

}  // namespace truestatus::kube
