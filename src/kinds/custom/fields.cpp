#include <span>

#include "base/json.h"
#include "base/text.h"
#include "kinds/custom/conventions.h"
#include "kinds/custom/custom.h"
#include "kinds/describe.h"
#include "kinds/service/uses.h"

namespace truestatus::kinds {
namespace {

// A list is stored under "len(PATH)" by its length.
std::string_view WithoutLen(std::string_view path) {
  return path.starts_with("len(") ? path.substr(4, path.size() - 5) : path;
}

void CollectAt(const Value& value, std::span<const PathStep> steps, std::vector<Value>& found) {
  if (!value) return;
  if (steps.empty()) return found.push_back(value);
  const std::string_view key = steps.front().key;
  const Value member = value.Peek(steps.front().name);
  if (key.empty() || !member.is_array())
    return CollectAt(key.empty() ? member : member.Peek(key), steps.subspan(1), found);
  member.ForEach([&](const Value& element) {
    if (key == "*" || element.Peek("type").PeekText() == key ||
        element.Peek("name").PeekText() == key)
      CollectAt(element, steps.subspan(1), found);
  });
}

std::string TextAt(const Value& object, std::string_view path) {
  std::vector<Value> found;
  CollectAt(object, SplitPath(WithoutLen(path)), found);
  if (found.empty()) return "";
  if (path.starts_with("len(")) return std::to_string(found.front().size());
  if (found.front().is_array()) found = found.front().Map(std::identity());
  std::vector<std::string> lines;
  for (const Value& value : found)
    lines.emplace_back(value.is_object() || value.is_array() ? "{}" : value.Text());
  std::string text = Join(lines, "\n");
  std::erase(text, '\0');
  return text;
}

// With no subresource, each write of the status raises the generation.
bool WritesStatusWithSpec(const Value& managed_fields) {
  bool together = false;
  bool apart = false;
  managed_fields.ForEach([&](const Value& entry) {
    if (entry.Peek("fieldsV1").Peek("f:status"))
      (entry.Peek("subresource") ? apart : together) = true;
  });
  return together && !apart;
}

void AddCapturedPath(Json& rule, std::span<const PathStep> steps) {
  const auto& [name, key] = steps.front();
  Json* member = &rule[name];
  if (!key.empty() && !member->is_object()) *member = Json::object();
  // The same rule serves a map by its key, and a list by its elements' names.
  if (!key.empty() && key != "*") {
    for (const char* naming : {"type", "name"}) (*member)[naming] = "scalar";
    std::vector<PathStep> within{{key}};
    within.insert(within.end(), steps.begin() + 1, steps.end());
    AddCapturedPath(*member, within);
  }
  if (steps.size() == 1) {
    if (member->is_null() || (key == "*" && member->empty())) *member = "scalar";
    return;
  }
  if (!member->is_object()) *member = Json::object();
  AddCapturedPath(*member, steps.subspan(1));
}

}  // namespace

void ReadCustom(const Value& object, model::CustomResource& resource) {
  const Definition& definition = DefinitionOf(resource.kind);
  const Value status = object.Peek("status");
  resource.has_status = status.is_object() && status.size() > 0;
  resource.phase = model::Symbol(status.Peek("phase").PeekText());
  if (status.Peek("conditions").is_array())
    resource.conditions = decode::ReadConditions(status["conditions"], resource.meta);
  if (!definition.observed_generation.empty() &&
      (resource.kind->counted || !WritesStatusWithSpec(object["metadata"]["managedFields"]))) {
    resource.observed_generation = ParseInteger(TextAt(object, definition.observed_generation));
  }
  const bool keeps_up = definition.observed_generation == Definition().observed_generation;
  resource.own_word = ReadConventions(object, keeps_up ? resource.meta.generation : 0);
  resource.uses = ReadServiceUses(object, resource);
  std::vector<std::string> texts;
  texts.reserve(definition.paths.size());
  std::vector<model::Label> fields;
  for (const std::string& path : definition.paths)
    fields.emplace_back(path, texts.emplace_back(TextAt(object, path)));
  resource.fields = model::Labels(std::span(fields));
}

std::string CapturedBy(const Definition& definition) {
  Json rule = ParseJson(R"({
  "metadata": {"managedFields": {"manager": 1, "time": 1, "subresource": 1, "fieldsV1": {"f:spec": {}, "f:status": {}}}},
  "status": {
    "observedGeneration": "scalar", "phase": "scalar",
    "conditions": {
      "type": "scalar", "status": "scalar", "reason": "scalar", "message": "message",
      "lastTransitionTime": "scalar", "lastUpdateTime": "scalar"}}})")
                  .value();
  for (const std::string& path : definition.paths)
    AddCapturedPath(rule, SplitPath(WithoutLen(path)));
  return DumpJson(rule);
}

}  // namespace truestatus::kinds
