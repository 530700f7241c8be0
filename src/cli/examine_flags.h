#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/connection_flags.h"
#include "cli/judging_flags.h"
#include "cli/scope_flags.h"
#include "report/text.h"
#include "verify/report.h"

namespace truestatus::cli {

// The flags of a verb that judges a live cluster or a dump once.
struct ExamineFlags {
  ScopeFlags scope;
  JudgingFlags judging;
  ConnectionFlags connection;
  std::vector<std::string> from;

  // All of the scope's and the connection's flags, --grace, --ignore, --from and --now.
  void AddTo(Command& command);
};

struct Examined {
  verify::Examination examination;
  verify::Scope scope;
  // Both are empty for a dump.
  std::shared_ptr<kube::Client> client;
  std::optional<report::Origin> origin;
};

// Reads and judges, with a progress line. Fails if the scope names an object that is not there.
Result<Examined> Examine(const ExamineFlags& flags);

}  // namespace truestatus::cli
