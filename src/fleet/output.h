#pragma once

#include <iosfwd>

#include "base/json_fwd.h"
#include "fleet/member.h"

// Each takes members whose `out` is in its own format, written for an Origin that is `one_of_many`.
namespace truestatus::fleet {

// Each member's report, with its log on `err`, and then a line for each.
void WriteText(std::ostream& out, std::ostream& err, Members members,
               const report::TextOptions& options);

// The members' documents as one of the same kind, so that what reads one cluster's reads this too.
// `blank` is that of a cluster with nothing in it. A member that was not checked is a gap.
Json ToJson(Members members, Json blank);

void WriteJunit(std::ostream& out, Members members);
void WriteHtml(std::ostream& out, Members members);

}  // namespace truestatus::fleet
