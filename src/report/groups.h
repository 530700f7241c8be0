#pragma once

#include <algorithm>
#include <functional>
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
inline std::vector<Group> GroupByIncident(const verify::Report& report) {
  std::vector<Group> groups;
  std::vector<bool> grouped(report.findings.size());
  for (const verify::Incident& incident : report.incidents) {
    if (incident.findings.size() < 2) continue;
    Group& group = groups.emplace_back(Group{&incident});
    for (const size_t position : incident.findings) {
      grouped.at(position) = true;
      group.findings.push_back(&report.findings[position]);
    }
    std::ranges::sort(group.findings);  // Into the order of the report.
  }
  for (size_t position = 0; position < report.findings.size(); ++position) {
    if (!grouped[position]) groups.push_back({nullptr, {&report.findings[position]}});
  }
  std::ranges::stable_sort(groups, std::greater(), [](const Group& group) {
    return std::pair(group.verdict(), group.findings.size());
  });
  return groups;
}

}  // namespace truestatus::report
