#pragma once

#include <vector>

#include "verify/report.h"

namespace truestatus::report {

// Findings that are shown together. It points into a Report.
struct Group {
  const verify::Incident* incident = nullptr;    // Null for a finding that stands alone.
  std::vector<const verify::Finding*> findings;  // Worst first, and never empty.

  verify::Verdict verdict() const { return findings.front()->verdict; }
};

// Every finding once: the worst group first, and of those that are as bad, the largest.
std::vector<Group> GroupByIncident(const verify::Report& report);

}  // namespace truestatus::report
