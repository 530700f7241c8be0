#pragma once

#include <span>
#include <string>

#include "explain/standing.h"
#include "kinds/rollout/holds.h"
#include "kinds/workload.h"

// What the kinds share in saying whether they are done.
namespace truestatus::kinds {

using explain::Standing;
using explain::State;

// For a kind that has nothing to wait for.
inline constexpr auto kOnceItExists = [](explain::TreeBuilder& /*builder*/,
                                         const auto& /*object*/) {
  return Standing{State::kDone, "exists", "it exists"};
};

Standing Unobserved(const model::Meta& meta);

// For a pod that does not serve, for that reason. It has failed if waiting is shown to be useless.
Standing StandingOfPod(explain::TreeBuilder& builder, const model::Pod& pod,
                       const explain::Reason& reason);

// "container main of pod/x exited with 7". The pod must have failed.
Standing StandingOfFailedPod(const model::Pod& pod);

// For an object that waits for its pods: the most telling of what holds it, after `glance`.
Standing HeldBy(explain::TreeBuilder& builder, std::span<const Hold> holds,
                const std::string& glance);

// For a Deployment, a DaemonSet or a StatefulSet, by the rules of `rollout status`. `glance` is how
// far it has come by its pods, or by its status if those were not read.
Standing StandingOfRollout(explain::TreeBuilder& builder, const model::Object& workload,
                           const std::string& glance);

}  // namespace truestatus::kinds
