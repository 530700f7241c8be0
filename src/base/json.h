#pragma once

#include <cstdint>
#include <initializer_list>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "base/json_fwd.h"

// Access to JSON of any shape. None of it throws, whatever a server or a file holds.
namespace truestatus {

using JsonPath = std::initializer_list<std::string_view>;

// Empty if the text is malformed, or nested deeper than any Kubernetes object.
std::optional<Json> ParseJson(std::string_view text);

// One line, or indented by `indent`. Broken UTF-8 is replaced.
std::string DumpJson(const Json& value, int indent = -1);

// The value under those keys, or null.
const Json& At(const Json& value, JsonPath path);

// The array under those keys, or an empty one.
const Json& ArrayAt(const Json& value, JsonPath path);

std::string StringAt(const Json& value, JsonPath path);
int64_t IntegerAt(const Json& value, JsonPath path, int64_t fallback = 0);
bool BoolAt(const Json& value, JsonPath path, bool fallback = false);

}  // namespace truestatus
