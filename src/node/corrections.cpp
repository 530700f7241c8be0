#include "node/corrections.h"

#include <fmt/core.h>

#include "base/json.h"

namespace truestatus::node {

void Corrections::Set(Json& object, std::string_view path, const std::string& key, Json value) {
  if (At(object, {key}) == value) return;
  object[key] = std::move(value);
  corrected.push_back(fmt::format("{}.{}", path, key));
}

Json TimeJson(model::Stamp stamp) { return stamp ? Json(FormatTime(stamp.time())) : Json(); }

Json* FindEntry(Json& list, std::string_view key, std::string_view value) {
  if (!list.is_array()) return nullptr;
  for (Json& entry : list) {
    if (entry.is_object() && StringAt(entry, {key}) == value) return &entry;
  }
  return nullptr;
}

}  // namespace truestatus::node
