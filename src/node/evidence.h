#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/witness.h"

// What /evidence tells `check --nodes`. It holds nothing of a spec but the containers' names.
namespace truestatus::node {

struct PodEvidence {
  std::string uid;  // As the node knows it: for a static pod, not its mirror's.
  std::vector<model::ContainerWitness> containers;
  // For a static pod, the kubelet's own status of it, as a pod with no spec.
  std::string static_pod_json;
};

std::string WriteEvidence(const std::vector<PodEvidence>& pods);
std::optional<std::vector<PodEvidence>> ReadEvidence(std::string_view text);

// Cuts a listed pod down to `static_pod_json`. Messages go too, since they may quote the spec.
std::string StatusOnly(std::string_view pod_json);

}  // namespace truestatus::node
