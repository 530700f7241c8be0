#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "base/error.h"

namespace truestatus::decode {

// docs/dumps.md states these limits.
inline constexpr size_t kMebibyte = size_t{1} << 20U;
// etcd takes 1.5 MiB by default, which kubectl's indentation makes up to ten times as large.
inline constexpr size_t kLargestObject = 32 * kMebibyte;
inline constexpr size_t kDeepestNesting = 256;
// How much text the anchors and aliases of one stretch of YAML may copy.
inline constexpr size_t kAliasAllowance = 32 * kMebibyte;

// A list comes as kListStart, its items and kListEnd. Any other document comes whole.
enum class Part : uint8_t {
  kWhole,
  kListStart,  // An object of the members before "items"; empty for a bare array.
  kItem,
  kListEnd,  // An object of the members after "items".
};

struct Parsed;

// One stretch of a JSON or YAML stream, as JSON that may not be valid.
struct Piece {
  Part part = Part::kWhole;
  std::string_view json;
  size_t line = 1;
  size_t slack = 0;  // How many bytes past the end of `json` may be read.
  // YAML that runs up to the end of its text, and so may have been cut off without a trace.
  bool open_ended = false;
  Parsed* parsed = nullptr;  // If `json` has been parsed already.
};

using PieceSink = std::function<Result<>(const Piece&)>;

inline tl::unexpected<Error> Malformed(std::string cause) {
  return Fail({.what = "cannot read the data", .cause = std::move(cause)});
}

inline tl::unexpected<Error> MalformedAt(size_t line, std::string_view cause) {
  return Malformed("line " + std::to_string(line) + ": " + std::string(cause));
}

inline std::string TooDeep() {
  return "the data is nested deeper than the limit of " + std::to_string(kDeepestNesting) +
         " levels";
}

inline tl::unexpected<Error> TooLarge(size_t line) {
  const std::string limit = std::to_string(kLargestObject / kMebibyte);
  return MalformedAt(line, "an object is larger than the limit of " + limit + " MiB");
}

}  // namespace truestatus::decode
