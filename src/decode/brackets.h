#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace truestatus::decode {

// How far a scan has come through a JSON object or array.
struct Nesting {
  size_t depth = 0;
  size_t newlines = 0;
  bool in_string = false;
  bool escaped = false;  // The last byte was a backslash that escapes the next.

  bool operator==(const Nesting&) const = default;
};

// Scans until the depth, which must be above zero, falls to zero, and returns the bytes taken:
// all of them if it does not. It validates nothing, and uses vector code where the CPU has it.
size_t SkipNested(std::string_view bytes, Nesting& nesting);

// The same, a byte at a time.
size_t SkipNestedPortably(std::string_view bytes, Nesting& nesting);

}  // namespace truestatus::decode
