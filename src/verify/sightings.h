#pragma once

#include <set>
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

  // Remembers that a controller manager took its Lease at that time.
  void RecordTakeover(Time acquired);
  // How long after `since` the last takeover came, of those that came within `wait`. Later ones
  // count for nothing, so that a crash loop cannot hide a fault nor a restart withdraw an alarm.
  Seconds TakeoverDelay(Time since, Seconds wait) const;

  const Map& by_unit() const { return by_unit_; }
  const std::set<Time>& takeovers() const { return takeovers_; }

 private:
  Map by_unit_;
  std::set<Time> takeovers_;
};

}  // namespace truestatus::verify
