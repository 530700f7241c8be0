#pragma once

#include <span>
#include <string_view>

#include "model/descriptor.h"

namespace truestatus::verify {

// Those that more than one kind's own code needs. The rest are in kinds/.
namespace rule {
inline constexpr std::string_view kSpecNotObserved = "spec-not-observed";
inline constexpr std::string_view kPodsNotCreated = "pods-not-created";
inline constexpr std::string_view kPodsNotDeleted = "pods-not-deleted";
inline constexpr std::string_view kEndedPodNotReplaced = "ended-pod-not-replaced";
inline constexpr std::string_view kCustomStatusWrong = "custom-status-wrong";
inline constexpr std::string_view kPodReadyOnDeadNode = "pod-ready-on-dead-node";
}  // namespace rule

// Of every kind, in the order of the registry.
std::span<const model::Rule> AllRules();
const model::Rule* FindRule(std::string_view name);

}  // namespace truestatus::verify
