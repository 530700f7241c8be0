#pragma once

#include <optional>

#include "decode/value.h"
#include "model/kind.h"

// Private to decode/.
namespace truestatus::decode {

// The kind of an object that does not name it, as the items of a raw list do not. Empty if it
// looks like none of ours.
std::optional<model::Kind> KindByShape(const Value& object);

}  // namespace truestatus::decode
