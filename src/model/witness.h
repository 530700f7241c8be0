#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/meta.h"
#include "model/pod.h"

// What a node says of its pods, beside what the API says.
namespace truestatus::model {

// One container, as its node sees it.
struct ContainerWitness {
  Symbol name;
  std::optional<ContainerState> state;  // Empty unless the runtime was asked.
  Truth ready = Truth::kUnknown;        // kUnknown where no probe result settles it.
  Stamp since;                          // No later than this did it become so.
  bool startup_skipped = false;  // Its kubelet calls it started, and no startup probe has passed.
};

// A node's own word on one of its pods.
struct PodWitness {
  ObjectKey pod;
  Symbol uid;          // For a static pod, its own or its mirror's.
  std::string source;  // As a finding names it: "the container runtime on node-1".
  std::vector<ContainerWitness> containers;
};

}  // namespace truestatus::model
