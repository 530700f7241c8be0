#pragma once

#include <vector>

#include "verify/circumstances.h"

namespace truestatus::verify {

// The objects above a finding that pass its error on, or suffer from it.
std::vector<Affected> FindAffected(const Finding& finding, const Circumstances& circumstances);

}  // namespace truestatus::verify
