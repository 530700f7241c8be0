#pragma once

#include <string>

#include "explain/reason.h"

namespace truestatus::explain {

// "container main", "init container migrate", "sidecar proxy".
std::string ContainerLabel(const model::ContainerSpec& container);

// "running, ready", "CrashLoopBackOff", "exited with code 1". `state` may be null.
std::string ContainerStateText(const model::ContainerStatus* state);

// Why the container holds its pod back.
Reason WhyContainerNotReady(const model::Pod& pod, const model::ContainerSpec& container,
                            const status::Facts& facts);

}  // namespace truestatus::explain
