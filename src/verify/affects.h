#pragma once

#include <vector>

#include "verify/context.h"

namespace truestatus::verify {

// The objects above a finding that pass its error on, or suffer from it.
std::vector<Affected> FindAffected(const Finding& finding, const Context& context);

}  // namespace truestatus::verify
