#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json_fwd.h"
#include "model/stamp.h"

namespace truestatus::node {

// What was done to one pod, as paths such as "status.containerStatuses[web].ready".
struct Corrections {
  std::vector<std::string> corrected;
  std::vector<std::string> unverified;

  // Sets one field of `object`, which is at `path`, and notes it if that is a change.
  void Set(Json& object, std::string_view path, const std::string& key, Json value);
};

// Null if it is unset, as the API has it.
Json TimeJson(model::Stamp stamp);

// The element of `list` whose `key` is `value`, or null.
Json* FindEntry(Json& list, std::string_view key, std::string_view value);

}  // namespace truestatus::node
