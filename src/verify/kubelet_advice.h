#pragma once

#include <string>

#include "model/cluster.h"

namespace truestatus::verify {

// To follow any advice to restart that node's kubelet: a sentence with a space before it, or
// nothing if the restart is safe. With an empty `node` it goes by the server's release.
std::string RestartKubeletCaveat(const model::Cluster& cluster, const model::Symbol& node);

}  // namespace truestatus::verify
