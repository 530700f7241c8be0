#pragma once

#include <cstdint>

#include "verify/report.h"

namespace truestatus::repair {

// What has become of a finding.
struct Standing {
  enum class State : uint8_t {
    kRight,
    kGone,     // The object was deleted, or another has its name.
    kUnknown,  // The facts to judge it by can no longer be read.
    kInDoubt,  // It disagrees, but has not done so for the grace.
    kWrong,
  };

  State state = State::kRight;
  verify::Finding finding;  // As it is now, if it is in doubt or wrong.
};

// What is judged to follow one finding up. It outlives the object: a slice may be replaced.
struct Subject {
  verify::ObjectRef unit;
  verify::ObjectRef object;
  std::string_view rule;
};

Subject SubjectOf(const verify::Finding& finding, const model::Cluster& cluster);

// Judges the subject in the examination's cluster, and records that look in its sightings.
Standing StandingOf(const Subject& subject, verify::Examination& examination);

}  // namespace truestatus::repair
