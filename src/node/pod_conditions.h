#pragma once

#include "base/json_fwd.h"
#include "model/pod.h"
#include "node/corrections.h"
#include "node/pod_facts.h"

namespace truestatus::node {

// Brings the kubelet's conditions in `status` into line with `pod`, which has the true phase and
// container statuses. Conditions of other types are left alone.
void CorrectConditions(const model::Pod& pod, const PodFacts& facts, Json& status,
                       Corrections& corrections);

}  // namespace truestatus::node
