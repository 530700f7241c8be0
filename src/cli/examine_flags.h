#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/connection_flags.h"
#include "cli/scope_flags.h"
#include "live/examine.h"
#include "report/text.h"
#include "verify/report.h"

namespace truestatus::cli {

// The flags of a verb that judges a live cluster or a dump once.
struct ExamineFlags {
  ScopeFlags scope;
  kube::Overrides connection;
  live::Request request;  // Its grace and its ignores apply to a dump too.
  bool grace_given = false;
  std::vector<std::string> kinds;
  std::vector<std::string> from;
  std::optional<Time> now;
  bool nodes = false;                 // Ask the nodes too. A verb that offers it binds it.
  std::vector<std::string> contexts;  // These two are set only after AddFleetFlags.
  bool all_contexts = false;

  bool is_fleet() const { return all_contexts || contexts.size() > 1; }

  void AddLiveTo(Command& command);  // The scope, the connection, --grace, --ignore, --apiserver
  void AddTo(Command& command);      // Those, --from and --now
};

inline constexpr const char* kStrictHelp =
    "Exit 3 if something is suspect or could not be checked.";

struct Examined {
  verify::Examination examination;
  verify::Scope scope;
  // Both are empty for a dump.
  std::optional<kube::Client> client;
  std::optional<report::Origin> origin;
};

// For a report whose Outcome is kNothingJudged: why, and what to try.
Error NothingJudged(const Examined& examined);

using Examiner =
    std::function<Result<verify::Examination>(const kube::Client&, const live::Request&)>;

// Reads and judges, with a progress line. Fails if the scope names an object that is not there.
Result<Examined> Examine(const ExamineFlags& flags, const Examiner& examine_live = live::Examine);

// The same in silence, through that client, once the kinds are loaded.
Result<Examined> ExamineThrough(const kube::Client& client, const ExamineFlags& flags);

// Gives each kubectl command in their advice the flags that take it to the same cluster.
void AimAdvice(std::span<verify::Finding> findings, const report::Origin& origin);

}  // namespace truestatus::cli
