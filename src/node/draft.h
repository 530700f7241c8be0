#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "node/true_pod.h"

namespace truestatus::node {

// One pod's status while CorrectPod brings it into line with the facts.
struct Draft {
  const Json& spec;
  const PodFacts& facts;
  Json& status;
  // As paths such as "status.containerStatuses[web].ready".
  std::vector<std::string> corrected;
  std::vector<std::string> unverified;

  // Sets one field of `object`, which is at `path`, and notes it if that is a change.
  void Set(Json& object, std::string_view path, const std::string& key, Json value) {
    if (At(object, {key}) == value) return;
    object[key] = std::move(value);
    corrected.push_back(fmt::format("{}.{}", path, key));
  }
  void Set(const std::string& key, Json value) { Set(status, "status", key, std::move(value)); }
};

// The three lists of container statuses. What the kubelet says of a container is kept wherever the
// runtime agrees, since it says more.
void CorrectContainers(const model::Pod& claimed, Draft& draft);

// The kubelet's own conditions, from a `pod` that has the true phase and container statuses.
void CorrectConditions(const model::Pod& pod, Draft& draft);

// Null if it is unset, as the API has it.
inline Json TimeJson(model::Stamp stamp) { return stamp ? Json(FormatTime(stamp.time())) : Json(); }

// The element of `list` whose `key` is `value`, or null.
inline Json* FindEntry(Json& list, std::string_view key, std::string_view value) {
  if (!list.is_array()) return nullptr;
  for (Json& entry : list) {
    if (entry.is_object() && StringAt(entry, {key}) == value) return &entry;
  }
  return nullptr;
}

}  // namespace truestatus::node
