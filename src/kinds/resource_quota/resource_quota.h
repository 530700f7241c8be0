#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "status/facts.h"

namespace truestatus::kinds {

// The kinds whose objects we count for a quota.
std::span<const model::Kind> KindsUnderQuota();

// Which of them that key counts. Empty if it is one that we do not read, such as Secrets.
std::optional<model::Kind> KindCountedBy(std::string_view resource);

struct QuotaRecount {
  model::ResourceList used;            // The keys of status.used that could be counted.
  std::vector<std::string> unchecked;  // The others, unless for want of a kind in `lacking`.
  std::vector<model::Kind> lacking;
  model::Stamp changed;  // When an object last began to count, or stopped by the clock.
  model::Stamp changes_at;
};

QuotaRecount RecountQuota(const model::ResourceQuota& quota, const status::Facts& facts);

}  // namespace truestatus::kinds
