#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

// What a line of a saved file is, by how it starts.
namespace truestatus::dump {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
inline constexpr std::string_view kUnmarkedUtf16{"a\0p\0i\0V\0e", 9};
inline constexpr std::string_view kFence = "```";
inline constexpr std::string_view kFenceOnData =
    "a chat's code fence (```) shares the line with the data, and needs a line of its own";

enum class Opening : uint8_t {
  kJson,
  kYaml,
  kDebris,     // The middle of some JSON whose start is missing.
  kLogs,       // The logs that `kubectl cluster-info dump` prints between its lists.
  kTable,      // The header of `kubectl get` or the first line of `kubectl describe`.
  kComplaint,  // kubectl's error message.
  kBreak,      // A code fence, or a prompt with a kubectl command.
  kAside,      // Another prompt, or a warning.
  kProse,
};

// `text` starts at the line, and goes on past it.
Opening OpeningOf(std::string_view text);

// The key, if the line is "key:" or "key: value" with a key as the API would spell it.
std::string_view YamlKeyOf(std::string_view line);

// Whether objects and lists of many kinds have that key.
bool IsObjectKey(std::string_view key);

inline bool IsBlank(char byte) {
  return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}
inline bool Holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
bool StartsWithAny(std::string_view text, std::initializer_list<std::string_view> prefixes);

// "---" or "...".
bool IsDocumentMark(std::string_view line);

}  // namespace truestatus::dump
