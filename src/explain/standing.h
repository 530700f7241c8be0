#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"
#include "model/meta.h"

// Whether an object is done. That is apart from the verdict on its status: a Deployment that
// rightly shows 0/3 is `ok` and waiting, and one whose count is stuck is `wrong` and done.
namespace truestatus::explain {

class TreeBuilder;

// From best to worst.
enum class State : uint8_t { kDone, kUnknown, kWaiting, kFailed };

std::string_view Name(State state);

// A container whose log may say why it ended.
struct Crash {
  model::ObjectKey pod;
  model::Symbol container;
  bool previous = false;  // It runs again, so the log is that of the run before.
};

struct Standing {
  State state = State::kDone;
  // The reason. The code is part of the JSON, and stable.
  std::string code;
  std::string summary;  // Holds no time, so it stays the same while nothing happens.
  std::string detail;
  bool verified = true;  // It rests on the facts below the object, and not only on its word.
  // It may still pass by itself. One who watches gives up only after seeing it for this long.
  Seconds patience{0};
  bool final = false;          // Nothing can change the state any more, as when a Job has ended.
  bool status_behind = false;  // It is done by the facts, and its status does not say so.
  std::optional<Crash> crash;

  std::string message() const { return detail.empty() ? summary : summary + ": " + detail; }
};

// The code for a status that is of an earlier spec.
inline constexpr std::string_view kUnobserved = "unobserved";

// By the Descriptor of its kind. It is pure, and one builder serves any number of objects. The
// object need not exist.
Standing StandingOf(TreeBuilder& builder, const model::ObjectKey& key);

}  // namespace truestatus::explain
