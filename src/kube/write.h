#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "kube/client.h"
#include "model/meta.h"

// Every write names model::kFieldManager.
namespace truestatus::kube {

enum class PatchType : uint8_t { kMerge, kStrategic };

// As `kubectl patch --type` spells it.
std::string_view Name(PatchType type);

struct Patch {
  model::ObjectKey object;
  std::string subresource;  // "status", or empty.
  PatchType type = PatchType::kMerge;
  std::string body;  // A metadata.resourceVersion in it makes a changed object kConflict.
};

Result<> Apply(const Client& client, const Patch& patch);

struct EventReport {
  model::ObjectKey about;
  std::string uid;
  bool warning = false;
  std::string reason;   // "StatusWrong"
  std::string message;  // Cut to the length that the API takes.
};

// Posts a v1 Event from the component "truestatus", dated by the server's clock.
Result<> PostEvent(const Client& client, const EventReport& event);

}  // namespace truestatus::kube
