#pragma once

#include <cstdint>
#include <string_view>

// What a line of a saved file is, by how it starts.
namespace truestatus::dump {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

enum class Opening : uint8_t {
  kJson,
  kYaml,
  kDebris,     // The middle of some JSON whose start is missing.
  kLogs,       // The logs that `kubectl cluster-info dump` prints between its lists.
  kTable,      // The header of `kubectl get` or the first line of `kubectl describe`.
  kComplaint,  // kubectl's error message.
  kProse,      // A prompt, a warning, a comment or a blank line.
};

// `text` starts at the line, and goes on past it.
Opening OpeningOf(std::string_view text);

// The key, if the line is "key:" or "key: value" with a key as the API would spell it.
std::string_view YamlKeyOf(std::string_view line);

// "---" or "...".
bool IsDocumentMark(std::string_view line);

}  // namespace truestatus::dump
