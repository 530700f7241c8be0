#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "kube/write.h"
#include "verify/finding.h"

namespace truestatus::repair {

// The one key that a nudge sets. Its value is the resourceVersion that was judged, so always new.
inline constexpr std::string_view kNudgeKey = "truestatus/nudge";

enum class Action : uint8_t {
  kAnnotate,
  kLabel,  // For a Deployment, whose generation an annotation would raise.
  kMarkReady,
  kMarkNotReady,
};

std::string_view Name(Action action);

// One write, as a value. It can only succeed on the object as it was judged.
struct Step {
  Action action = Action::kAnnotate;
  verify::ObjectRef object;
  uint64_t resource_version = 0;
  std::string why;

  bool is_nudge() const { return action == Action::kAnnotate || action == Action::kLabel; }
  bool SameWriteAs(const Step& other) const {
    return action == other.action && object == other.object;
  }
};

// "annotate daemonset/agent"
std::string Describe(const Step& step);
// What the step changes, and what it may disturb.
std::string SafetyOf(const Step& step);

kube::Patch PatchOf(const Step& step, Time now);
// The same patch for a shell. `flags` are the connection's, already quoted.
std::string KubectlCommand(const Step& step, Time now, std::string_view flags);

}  // namespace truestatus::repair
