#pragma once

#include <string>
#include <string_view>

#include "kinds/custom/definition.h"

// The custom kinds that are known, each with its definition.
namespace truestatus::kinds {

// Each definition in the text replaces the one of its kind. No other thread may be reading.
Result<> Define(std::string_view text, const std::string& origin);
Result<> DefineShipped();

// Of a custom kind. One that nobody has defined has one with only its names.
const Definition& DefinitionOf(model::Kind kind);

}  // namespace truestatus::kinds
