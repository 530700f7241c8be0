#include "decode/yaml_scalar.h"

#include <fmt/core.h>

#include <algorithm>

namespace truestatus::decode {
namespace {

bool NeedsEscape(char byte) {
  return byte == '"' || byte == '\\' || static_cast<unsigned char>(byte) < 0x20;
}

// "42", "-1" or "3.0", but not "007", "1.10" or "1e3".
bool KeepsItsTextAsNumber(std::string_view text) {
  constexpr size_t kMostDigits = 15;
  if (text.ends_with(".0")) text.remove_suffix(2);
  if (text == "0") return true;
  if (text.starts_with('-')) text.remove_prefix(1);
  return !text.empty() && text.size() <= kMostDigits && text.front() != '0' &&
         std::ranges::all_of(text, [](char digit) { return digit >= '0' && digit <= '9'; });
}

}  // namespace

void AppendJsonString(std::string_view text, std::string& json) {
  json.push_back('"');
  for (;;) {
    const auto plain = static_cast<size_t>(std::ranges::find_if(text, NeedsEscape) - text.begin());
    json.append(text.substr(0, plain));
    if (plain == text.size()) break;
    const char byte = text[plain];
    if (byte == '"' || byte == '\\' || byte == '\n') {
      json.append({'\\', byte == '\n' ? 'n' : byte});
    } else {
      json.append(fmt::format("\\u{:04x}", static_cast<int>(byte)));
    }
    text.remove_prefix(plain + 1);
  }
  json.push_back('"');
}

void AppendPlainScalar(std::string_view text, std::string& json) {
  if (text.empty() || text == "null" || text == "~" || text == "Null" || text == "NULL") {
    json.append("null");
  } else if (text == "true" || text == "True" || text == "TRUE") {
    json.append("true");
  } else if (text == "false" || text == "False" || text == "FALSE") {
    json.append("false");
  } else if (KeepsItsTextAsNumber(text)) {
    json.append(text);
  } else {
    AppendJsonString(text, json);
  }
}

}  // namespace truestatus::decode
