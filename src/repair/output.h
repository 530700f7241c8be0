#pragma once

#include <iosfwd>
#include <string>

#include "base/json_fwd.h"
#include "repair/run.h"
#include "report/text.h"

// For a dump, whose options have no origin, there are steps but no commands.
namespace truestatus::repair {

void WriteText(std::ostream& out, const Run& run, const report::TextOptions& options);

// The kinds RepairPlan and RepairResult of docs/repair.md.
Json ToJson(const Run& run, const std::optional<report::Origin>& origin);

// "annotate daemonset/agent in shop: written". It is not yet safe for a terminal.
std::string AttemptText(const Attempt& attempt);

}  // namespace truestatus::repair
