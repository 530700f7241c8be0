#pragma once

#include <iosfwd>
#include <string_view>

#include "report/text.h"

namespace truestatus::report {

// All that comes before the body, the style included.
void WritePageHead(std::ostream& out, std::string_view title);

// One page that loads nothing, and that reads well where scripts are off: only its filter needs
// one.
void WriteHtml(std::ostream& out, const verify::Report& report,
               const std::optional<Origin>& origin);

}  // namespace truestatus::report
