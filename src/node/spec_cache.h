#pragma once

#include <optional>
#include <string>

#include "base/error.h"
#include "node/view.h"

namespace truestatus::node {

// The kubelet's last list in a file, for an agent that starts while its kubelet does not answer.
// With no path it keeps nothing.
struct SpecCache {
  // Empty if there is no such file. One that holds anything else is an error, so it is never
  // replaced.
  Result<std::optional<KubeletNews>> Load();
  // All or nothing, for its owner only, and only if the list has changed.
  Result<> Save(const PodList& pods);

  std::string path;
  std::optional<PodList> saved;
};

}  // namespace truestatus::node
