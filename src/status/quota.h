#pragma once

#include <string>
#include <string_view>

#include "status/facts.h"

// What pods take from a quota.
namespace truestatus::status {

struct PodUsage {
  model::ResourceList used;
  // What `used` has for cpu, memory and the like may be off: a pod is being resized, or redacted.
  bool amounts_open = false;
  model::Stamp changed;     // When a pod last began to count, or stopped by the clock.
  model::Stamp changes_at;  // When the next one that is being deleted stops counting.

  bool Knows(std::string_view resource) const {
    return !amounts_open || resource == "pods" || resource == "count/pods";
  }
};

// Whether pods are what this key of a quota counts.
bool IsPodResource(std::string_view resource);

// Over the pods in the quota's scopes.
PodUsage CountPodUsage(const model::ResourceQuota& quota, const Facts& facts);

// "1500m" of cpu, "2Gi" of memory, "1000" pods.
std::string AmountText(std::string_view resource, Quantity amount);

}  // namespace truestatus::status
