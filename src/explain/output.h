#pragma once

#include <iosfwd>

#include "base/json_fwd.h"
#include "explain/tree.h"
#include "report/text.h"

namespace truestatus::explain {

// The tree, then the findings, then the conclusion.
void WriteText(std::ostream& out, const Explanation& explanation,
               const report::TextOptions& options);

// The JSON of docs/explain.md. A field may be added, but never changed or removed.
Json ToJson(const Explanation& explanation);

}  // namespace truestatus::explain
