#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

namespace truestatus::fuzz {

// libFuzzer saves the input of a run that aborts.
inline void Require(bool holds) {
  if (!holds) std::abort();
}

inline std::string_view Bytes(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace truestatus::fuzz
