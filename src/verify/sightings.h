#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "verify/finding.h"

namespace truestatus::verify {

// One field that has disagreed at every look so far.
struct Sighting {
  std::string rule;
  ObjectRef object;
  Field field;
  // A controller that merely trails a busy workload changes both its number and its error, so a
  // disagreement is the same one for as long as either stays the same.
  Time same_report_since;
  Time same_error_since;
};

// What earlier looks saw. It dates the disagreements that carry no date of their own.
class Sightings {
 public:
  using Map = std::unordered_map<model::ObjectKey, std::vector<Sighting>>;  // By unit.

  Sightings() = default;
  explicit Sightings(Map by_unit) : by_unit_(std::move(by_unit)) {}

  // Records one look at a unit, forgets what no longer disagrees, and returns for each finding
  // since when it has lasted. With `trust_witnesses`, a finding's own date may be earlier than the
  // first look.
  std::vector<Time> Record(const model::ObjectKey& unit, std::span<const Finding> findings,
                           Time now, bool trust_witnesses);

  const Map& by_unit() const { return by_unit_; }

 private:
  Map by_unit_;
};

}  // namespace truestatus::verify
