#pragma once

#include "base/json_fwd.h"
#include "model/pod.h"
#include "node/corrections.h"
#include "node/pod_facts.h"

namespace truestatus::node {

// Brings the three lists of container statuses in `status` into line with the facts. What the
// kubelet says of a container is kept wherever the runtime agrees, since it says more.
void CorrectContainers(const Json& spec, const model::Pod& claimed, const PodFacts& facts,
                       Json& status, Corrections& corrections);

}  // namespace truestatus::node
