#pragma once

#include <span>
#include <string>

#include "kube/client.h"
#include "rollout/narrator.h"

namespace truestatus::rollout {

struct Target {
  std::string type;  // Any of kubectl's spellings.
  std::string ns;
  std::string name;  // Empty for all that the selector picks.
};

// Follows each target in turn, as kubectl does: a failure does not stop the rest, and the errors
// come last. Returns whether there was none.
bool FollowAll(const kube::Client& client, std::span<const Target> targets,
               const std::string& selector, const Policy& policy, const Console& console);

}  // namespace truestatus::rollout
