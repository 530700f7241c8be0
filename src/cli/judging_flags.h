#pragma once

#include <optional>
#include <vector>

#include "cli/command.h"
#include "verify/judge.h"

namespace truestatus::cli {

struct JudgingFlags {
  Duration grace = verify::Options().grace;
  bool grace_given = false;
  std::vector<verify::Ignore> ignores;
  std::optional<Time> now;
  bool strict = false;

  void AddGraceTo(Command& command);   // --grace
  void AddTo(Command& command);        // --grace, --ignore
  void AddNowTo(Command& command);     // --now
  void AddStrictTo(Command& command);  // --strict

  // With the grace and the ignores. The time is left to whoever reads the cluster.
  verify::Options ToOptions() const;
};

}  // namespace truestatus::cli
