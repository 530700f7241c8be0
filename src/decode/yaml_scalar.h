#pragma once

#include <string>
#include <string_view>

namespace truestatus::decode {

void AppendJsonString(std::string_view text, std::string& json);

// An unquoted YAML scalar, as the null, boolean, number or string that it stands for.
void AppendPlainScalar(std::string_view text, std::string& json);

}  // namespace truestatus::decode
