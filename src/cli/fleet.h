#pragma once

#include <functional>
#include <string>

#include "base/json_fwd.h"
#include "cli/examine_flags.h"
#include "fleet/member.h"

namespace truestatus::cli {

// Prints one cluster's result in that format, as the verb does, and says what it comes to.
using Reporter = std::function<fleet::Answer(Examined& examined, const std::string& format)>;

// --all-contexts, and lets --context repeat. Call it after `flags.AddTo`.
void AddFleetFlags(Command& command, ExamineFlags& flags);

// Examines the one cluster or dump, or each of several contexts, and prints one result. `blank`
// makes the verb's document of a report with nothing in it.
Result<ExitCode> ExamineAndReport(const ExamineFlags& flags, const std::string& format, bool strict,
                                  const Reporter& report,
                                  const std::function<Json(const verify::Report&)>& blank);

}  // namespace truestatus::cli
