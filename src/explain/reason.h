#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/refusal.h"
#include "status/pod.h"

namespace truestatus::explain {

// Why a pod is not counted, or does not exist. The names are part of the JSON, and stable.
enum class Why : uint8_t {
  kUnschedulable,
  kSchedulingGate,
  kNotScheduled,
  kImagePull,
  kCannotStart,
  kCrashLoop,
  kExited,
  kStarting,
  kFailingProbe,
  kClosedGate,
  kNodeNotReady,
  kStuckNotReady,
  kNotYetAvailable,
  kTerminating,
  kCompleted,
  kFailed,
  kNotSelected,
  kShadowed,
  kMisscheduled,
  kNodeGone,
  kEvicting,
  kNoAddress,
  kNoPort,
  kQuota,
  kCreateRefused,
  kNotCreated,
};

std::string_view Name(Why why);  // "crash-loop"

struct Reason {
  Why why = Why::kStarting;
  // Holds no time, pod or node, so it is the same for all pods with one trouble, while it lasts.
  std::string summary;
  std::string detail;  // What is particular to this pod at this moment; may be empty.
  // The trouble has been retried in vain, or cannot pass unless someone changes something.
  bool hopeless = false;
  // For a pod that is refused: by what, since when at the latest, and whether that is a quota which
  // has room but says otherwise.
  model::Refusal refusal;
  model::Stamp refused;
  bool false_usage = false;

  std::string str() const { return detail.empty() ? summary : summary + ": " + detail; }
};

constexpr bool IsAiling(status::NodeHealth health) {
  return health == status::NodeHealth::kSilent || health == status::NodeHealth::kNotReady ||
         health == status::NodeHealth::kLost;
}

// Empty if the pod counts in full.
std::optional<Reason> WhyNotCounted(const status::Share& share, const status::Facts& facts);

// For a pod on its own. Empty if it is ready, says so, and is not on its way out.
std::optional<Reason> WhyNotServing(const model::Pod& pod, const status::Facts& facts);

// Why a controller has fewer pods than it wants. `conditions` are the owner's.
Reason WhyNotCreated(const model::Meta& owner, std::span<const model::Condition> conditions,
                     const status::Facts& facts);

}  // namespace truestatus::explain
