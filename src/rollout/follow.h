#pragma once

#include "kube/client.h"
#include "rollout/narrator.h"

namespace truestatus::rollout {

// Follows one rollout to its end. The workload is the object as it has just been read. Where
// kubectl would fail too, an error's `what` is kubectl's, word for word.
Result<> Follow(const kube::Client& client, const model::Object& workload, const Policy& policy,
                const Console& console);

}  // namespace truestatus::rollout
