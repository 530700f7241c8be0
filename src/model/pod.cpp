#include "model/pod.h"

#include <array>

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

const ContainerStatus* FindStatus(std::span<const ContainerStatus> statuses, const Symbol& name) {
  for (const ContainerStatus& status : statuses) {
    if (status.name == name) return &status;
  }
  return nullptr;
}

}  // namespace truestatus::model
