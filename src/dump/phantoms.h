#pragma once

#include <unordered_map>

#include "model/cluster.h"

namespace truestatus::dump {

// Moves to `cluster.phantom_pods` those of the pods from kubelets' /pods that the rest of the input
// should hold, and does not.
void SetAsidePhantoms(std::unordered_map<model::ObjectKey, model::Pod>& kubelet_copies,
                      model::Cluster& cluster);

}  // namespace truestatus::dump
