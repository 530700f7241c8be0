#pragma once

#include <optional>

#include "dump/input.h"

namespace truestatus::dump {

// If `input` is UTF-16 or UTF-32, with or without a byte-order mark, the same text as UTF-8.
std::optional<Source> FromWideEncoding(Input& input);

}  // namespace truestatus::dump
