#include "decode/mending.h"

#include <simdjson.h>

#include <algorithm>
#include <sstream>

#include "base/json.h"

namespace truestatus::decode {

std::string AsUtf8(std::string_view text) {
  if (simdjson::validate_utf8(text.data(), text.size())) return std::string(text);
  std::string utf8;
  for (const unsigned char byte : text) {
    if (byte < 0x80) {
      utf8.push_back(static_cast<char>(byte));
    } else if (byte < 0xA0) {
      utf8.append("\uFFFD");  // Control characters in Latin-1, which YAML forbids.
    } else {
      utf8.append({static_cast<char>(0xC0U | byte >> 6U), static_cast<char>(byte & 0xBFU)});
    }
  }
  return utf8;
}

// simdjson does not say where a fault is, but this slower parser stops reading there.
size_t LinesBeforeFault(std::string_view json) {
  std::istringstream stream{std::string(json)};
  if (Json::accept(stream)) return 0;
  stream.clear();
  const auto read = static_cast<size_t>(std::max<std::streamoff>(stream.tellg(), 1));
  return static_cast<size_t>(std::ranges::count(json.substr(0, read - 1), '\n'));
}

}  // namespace truestatus::decode
