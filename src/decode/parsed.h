#pragma once

#include <optional>

#include "decode/value.h"
#include "model/object.h"

namespace truestatus::decode {

// The work on a piece that needs no earlier piece.
struct Parsed {
  Value value;
  std::optional<model::Object> object;  // If it names a built-in kind, and is a sound one of it.
};

}  // namespace truestatus::decode
