#pragma once

#include <cstdint>

#include "decode/value.h"
#include "model/custom.h"

namespace truestatus::kinds {

// What a status says of itself by the words that operators commonly use. It knows no kind, and says
// "done" only if something says so and nothing says otherwise. `generation` is the one that the
// status should be of, or 0 if it cannot keep up.
model::OwnWord ReadConventions(const decode::Value& object, int64_t generation);

}  // namespace truestatus::kinds
