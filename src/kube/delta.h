#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "base/error.h"
#include "model/object.h"

namespace truestatus::kube {

// One thing that list-and-watch has learnt of a collection.
struct Delta {
  enum Type : uint8_t {
    kListBegan,  // What was listed before, if that list never ended, is void.
    kListed,
    kListEnded,
    kWatchBegan,  // A server gives no sign that it has agreed, but no refusal.
    kChanged,
    kDeleted,
    kSkipped,  // An event could not be read, so a change may have been missed.
    kFailed,   // The collection is not being kept up.
    kRefused,  // It is forbidden, or not served.
  };

  Type type = kChanged;
  std::optional<model::Object> object;  // For kListed, kChanged and kDeleted.
  Error error;                          // For the last three types.
  std::string json;                     // Of `object`, if the collection `keeps_json`.
};

using DeltaSink = std::function<void(Delta)>;

}  // namespace truestatus::kube
