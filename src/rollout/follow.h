#pragma once

#include <span>
#include <vector>

#include "kube/client.h"
#include "rollout/narrator.h"

namespace truestatus::rollout {

// Follows those rollouts side by side, on one engine and under one timeout, and returns how each
// ended. The workloads are the objects as they have just been read. Where kubectl would fail too,
// an error's `what` is kubectl's, word for word.
std::vector<Result<>> Follow(const kube::Client& client, std::span<const model::Object> workloads,
                             const Policy& policy, const Console& console);

}  // namespace truestatus::rollout
