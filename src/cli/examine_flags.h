#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/connection_flags.h"
#include "cli/judging_flags.h"
#include "cli/scope_flags.h"
#include "live/examine.h"
#include "report/text.h"
#include "verify/report.h"

namespace truestatus::cli {

// The flags of a verb that judges a live cluster or a dump once.
struct ExamineFlags {
  ScopeFlags scope;
  JudgingFlags judging;
  ConnectionFlags connection;
  std::vector<std::string> from;
  std::vector<std::string> api_servers;
  bool nodes = false;  // Ask the nodes too. A verb that offers it binds it.

  // All of the scope's and the connection's flags, --grace, --ignore, --from, --now and
  // --apiserver.
  void AddTo(Command& command);
};

struct Examined {
  verify::Examination examination;
  verify::Scope scope;
  // Both are empty for a dump.
  std::shared_ptr<kube::Client> client;
  std::optional<report::Origin> origin;
};

// How a suggested command reaches the same cluster.
report::Origin OriginOf(const kube::Client& client);

// For a report whose Outcome is kNothingJudged: why, and what to try.
Error NothingJudged(const Examined& examined);

// Reads and judges, with a progress line. Fails if the scope names an object that is not there.
// For a live cluster, `request` holds what the flags leave open.
Result<Examined> Examine(const ExamineFlags& flags, live::Request request = {});

}  // namespace truestatus::cli
