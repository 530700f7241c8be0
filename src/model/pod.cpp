#include "model/pod.h"

#include <algorithm>
#include <array>
#include <utility>

namespace truestatus::model {

std::string_view Name(Phase phase) {
  constexpr std::array<std::string_view, 6> kNames{"",          "Pending", "Running",
                                                   "Succeeded", "Failed",  "Unknown"};
  return kNames[static_cast<size_t>(phase)];
}

std::string_view Name(ContainerState state) {
  constexpr std::array<std::string_view, 3> kNames{"waiting", "running", "terminated"};
  return kNames[static_cast<size_t>(state)];
}

void Pod::ShareWith(std::span<const Pod* const> siblings) {
  constexpr size_t kMostTried = 4;
  for (const Pod* sibling : siblings.last(std::min(siblings.size(), kMostTried))) {
    if (!std::ranges::equal(sibling->containers, std::as_const(containers))) continue;
    containers = sibling->containers;
    return;
  }
}

const ContainerStatus* FindStatus(std::span<const ContainerStatus> statuses, const Symbol& name) {
  for (const ContainerStatus& status : statuses) {
    if (status.name == name) return &status;
  }
  return nullptr;
}

}  // namespace truestatus::model
