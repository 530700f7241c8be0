#pragma once

#include <optional>
#include <string>

#include "base/error.h"
#include "node/pod_list.h"

// The kubelet's last list in a file, for an agent that starts while its kubelet does not answer.
namespace truestatus::node {

struct SavedSpecs {
  PodList pods;
  Time saved;
};

// Empty if there is no such file. One that holds anything else is an error, so it is never
// replaced.
Result<std::optional<SavedSpecs>> LoadSpecs(const std::string& path);

// All or nothing, and for its owner only.
Result<> SaveSpecs(const std::string& path, const PodList& pods);

}  // namespace truestatus::node
