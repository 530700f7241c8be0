#pragma once

#include <string>

#include "verify/finding.h"

namespace truestatus::report {

// The chain around a finding: the facts below it, the hop that is wrong, and what repeats it.
std::string ChainHtml(const verify::Finding& finding);

}  // namespace truestatus::report
