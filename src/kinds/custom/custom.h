#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "explain/standing.h"
#include "kinds/custom/catalog.h"
#include "model/descriptor.h"
#include "status/facts.h"

namespace truestatus::kinds {

model::Descriptor DescribeCustom(model::Kind kind);

// Reads the fields that its kind's definition names.
void ReadCustom(const decode::Value& object, model::CustomResource& resource);
// Those fields, as a Descriptor's `captured`.
std::string CapturedBy(const Definition& definition);

struct FieldRecount {
  int64_t reported = 0;
  // Any value from one to the other is right. Empty if it cannot be told.
  std::optional<std::pair<int64_t, int64_t>> range;
  // Of the way to count a group that comes nearest to what is reported.
  const WayToCount* way = nullptr;
  std::vector<model::ObjectKey> counted;

  int64_t actual() const {
    return range ? std::clamp(reported, range->first, range->second) : reported;
  }
};

struct CustomRecount {
  std::vector<std::vector<model::ObjectKey>> members;  // By group.
  std::vector<FieldRecount> counts;                    // As in the definition.
  std::vector<model::Kind> lacking;                    // Children that the input does not show.
  model::Stamp changes_at;
};

Seconds MinReadyOf(const model::CustomResource& resource);

CustomRecount RecountCustom(const model::CustomResource& resource, const status::Facts& facts);

// With each count as it should be, and the rest as it is reported. `recount` may be null.
bool Holds(const Tests& tests, const model::CustomResource& resource, const CustomRecount* recount);

// By its definition, or else by the conventions.
explain::Standing StandingOfCustom(explain::TreeBuilder& builder, const model::ObjectKey& key);

void JudgeCustom(const model::ObjectKey& key, verify::Inquiry& inquiry);

}  // namespace truestatus::kinds
