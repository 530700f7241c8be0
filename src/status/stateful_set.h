#pragma once

#include "status/facts.h"

namespace truestatus::status {

// The revisions are the reported ones, unless ControllerRevisions or a finished rollout say
// otherwise.
Recount<model::StatefulSetStatus> RecountStatefulSet(const model::StatefulSet& set,
                                                     const Facts& facts);

}  // namespace truestatus::status
