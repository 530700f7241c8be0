#pragma once

#include <iosfwd>

#include "report/text.h"

namespace truestatus::report {

// One page that loads nothing, and that reads well where scripts are off: only its filter needs
// one.
void WriteHtml(std::ostream& out, const verify::Report& report,
               const std::optional<Origin>& origin);

}  // namespace truestatus::report
