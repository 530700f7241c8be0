#pragma once

#include "repair/loop.h"
#include "verify/report.h"

namespace truestatus::repair {

// What is judged to follow one finding up. It outlives the object: a slice may be replaced.
struct Subject {
  verify::ObjectRef unit;
  verify::ObjectRef object;
  std::string_view rule;
};

Subject SubjectOf(const verify::Finding& finding, const model::Cluster& cluster);

// Judges the subject in the examination's cluster, and records that look in its sightings. The
// finding is as it is now, if it is in doubt or wrong.
std::pair<Standing, verify::Finding> JudgeAgain(const Subject& subject,
                                                verify::Examination& examination);

}  // namespace truestatus::repair
