#pragma once

#include "status/facts.h"

namespace truestatus::status {

// For a ReplicationController too.
Recount<model::ReplicaSetStatus> RecountReplicaSet(const model::ReplicaSet& set,
                                                   const Facts& facts);

}  // namespace truestatus::status
