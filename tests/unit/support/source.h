#pragma once

#include <string_view>

#include "dump/input.h"

namespace truestatus::dump {

// `bytes` must outlive it.
inline Source SourceOf(std::string_view bytes) {
  return [bytes](std::span<char> buffer) mutable -> Result<size_t> {
    const size_t copied = bytes.copy(buffer.data(), buffer.size());
    bytes.remove_prefix(copied);
    return copied;
  };
}

}  // namespace truestatus::dump
