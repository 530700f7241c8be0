#include "base/json.h"

namespace truestatus {

std::optional<Json> ParseJson(std::string_view text) {
  // Copying and printing recurse, so the depth must be bounded.
  constexpr int kDeepest = 200;
  bool too_deep = false;
  const auto keep = [&](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
    too_deep = too_deep || depth > kDeepest;
    return !too_deep;
  };
  Json value = Json::parse(text, keep, /*allow_exceptions=*/false);
  if (too_deep || value.is_discarded()) return std::nullopt;
  return value;
}

std::string DumpJson(const Json& value, int indent) {
  return value.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

const Json& At(const Json& value, JsonPath path) {
  static const Json kNull;
  const Json* current = &value;
  for (const std::string_view key : path) {
    const auto found = current->find(key);
    if (found == current->end()) return kNull;
    current = &*found;
  }
  return *current;
}

const Json& ArrayAt(const Json& value, JsonPath path) {
  static const Json kEmpty = Json::array();
  const Json& found = At(value, path);
  return found.is_array() ? found : kEmpty;
}

std::string StringAt(const Json& value, JsonPath path) {
  const Json& found = At(value, path);
  return found.is_string() ? found.get<std::string>() : std::string();
}

int64_t IntegerAt(const Json& value, JsonPath path, int64_t fallback) {
  const Json& found = At(value, path);
  return found.is_number_integer() ? found.get<int64_t>() : fallback;
}

bool BoolAt(const Json& value, JsonPath path, bool fallback) {
  const Json& found = At(value, path);
  return found.is_boolean() ? found.get<bool>() : fallback;
}

}  // namespace truestatus
