#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "model/cluster.h"
#include "repair/step.h"
#include "verify/finding.h"

// From findings to writes. Nothing here reads a clock or the network.
namespace truestatus::repair {

// The nudges that may end a finding, mildest first. Make one, and only if the status is still wrong
// after a wait, ask again with the cluster as it is then and make the next. There is none unless
// the finding is `wrong`, a nudge can help, and no cause blocks it.
std::vector<Step> NudgesFor(const verify::Finding& finding, const model::Cluster& cluster);

enum class Approach : uint8_t {
  kWrite,
  kBlocked,  // The finding's cause must go first.
  kAdvice,
};

std::string_view Name(Approach approach);

struct Remedy {
  verify::Finding finding;
  Approach approach = Approach::kAdvice;
  std::vector<Step> steps;         // Each is made only if the one before did not help.
  bool needs_write_ready = false;  // --write-ready would add a step.
};

Remedy RemedyFor(const verify::Finding& finding, const model::Cluster& cluster, bool write_ready);

// For the findings that are `wrong`, lowest hop first.
std::vector<Remedy> Plan(std::span<const verify::Finding> findings, const model::Cluster& cluster,
                         bool write_ready);

}  // namespace truestatus::repair
