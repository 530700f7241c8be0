#pragma once

#include <optional>
#include <string_view>

#include "decode/value.h"
#include "model/kind.h"

// Private to decode/.
namespace truestatus::decode {

// The kind of an object that does not name it, as the items of a raw list do not. Empty if it
// looks like none of ours.
std::optional<model::Kind> KindByShape(const Value& object);

// A part that every stored object of the kind has, and this one lacks; empty if there is none. A
// pod that is `open_ended` must also have the last field of its status.
std::string_view MissingPart(const Value& object, model::Kind kind, bool open_ended);

// Whether it has the field that its kind mostly ends in. One that is whole may lack it too.
bool ReachesItsEnd(const Value& object, model::Kind kind);

}  // namespace truestatus::decode
