#pragma once

#include <iosfwd>
#include <optional>

#include "report/text.h"
#include "verify/report.h"

namespace truestatus::report {

// A test case for each outage, stale cache, finding and gap, and one for all that is ok. It holds a
// failure exactly when `check`, with or without --strict, exits with other than 0.
void WriteJunit(std::ostream& out, const verify::Report& report, bool strict,
                const std::optional<Origin>& origin = {});

}  // namespace truestatus::report
