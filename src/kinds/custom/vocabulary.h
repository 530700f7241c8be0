#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The English of statuses.
namespace truestatus::kinds {

// Where a text has several, the highest counts.
enum class Sense : uint8_t {
  kNone,
  kGood,
  kBusy,
  kLacking,  // The opposite of something good: "NotReady", "Unavailable".
  kPaused,
  kBad,
};

// In lower case: "NotReady", "NOT_READY" and "not ready" are all "not" and "ready".
std::vector<std::string> SplitWords(std::string_view text);

// Of a phase, a reason or the type of a condition.
Sense SenseOf(std::string_view text);

// Whether the word is one of those that `list` has between spaces.
bool IsIn(std::string_view word, std::string_view list);

}  // namespace truestatus::kinds
