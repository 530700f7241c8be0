#pragma once

#include <span>
#include <string>

#include "rollout/narrator.h"
#include "rollout/targets.h"

namespace truestatus::rollout {

// Follows each target in turn, as kubectl does: a failure does not stop the rest, and the errors
// come last. Returns whether there was none.
bool FollowAll(const kube::Client& client, std::span<const Target> targets,
               const std::string& selector, const Policy& policy, const Console& console);

}  // namespace truestatus::rollout
