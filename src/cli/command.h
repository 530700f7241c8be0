#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/time.h"

namespace truestatus::cli {

enum class ExitCode {
  kOk = 0,
  kWrong = 1,
  kCannotRun = 2,
  kUnsure = 3,  // Only with --strict.
};

// A flag, or with no leading dash in its name, the positional arguments.
struct Flag {
  std::string names;       // "-n,--namespace"
  std::string value_name;  // Empty for a switch, which also takes "=true" and "=false".
  std::string help;
  // Called once for each value given.
  std::function<Result<>(const std::string& value)> set;
  std::vector<std::string> choices;  // If any, no other value is taken.
  std::string group = "Options";
  std::string default_value;             // The help shows it. Option() takes it from its target.
  std::vector<std::string> suggestions;  // For completion, where other values are taken too.

  bool positional() const { return !names.starts_with('-'); }
  bool takes_value() const { return !value_name.empty(); }
  std::vector<std::string> Spellings() const;  // "-n", "--namespace"
  std::string LongName() const { return Spellings().back(); }
};

// A verb as data. The parser, the help, completion and the man page are all made from it.
struct Command {
  std::string name;                   // "check", "rollout status"
  std::string summary;                // One line.
  std::string details;                // Follows the flags in the help.
  std::vector<std::string> examples;  // Each without the program's name.
  std::vector<Flag> flags;
  std::function<Result<ExitCode>()> run;
  ExitCode failure_code = ExitCode::kCannotRun;  // For an error, in its flags or from `run`.
  bool hidden = false;

  // Each binds `target`, which must outlive the Command: let `run` own it by a shared_ptr.
  Flag& Switch(std::string names, bool& target, std::string help);
  Flag& Option(std::string names, std::string value_name, std::string& target, std::string help);
  Flag& Option(std::string names, std::string value_name, std::vector<std::string>& target,
               std::string help);
  Flag& Option(std::string names, std::string value_name, int64_t& target, std::string help);
  Flag& Option(std::string names, Duration& target, std::string help);
  Flag& Arguments(std::string value_name, std::vector<std::string>& target, std::string help);

  // The flag that is spelt "-n" or "--namespace", or null.
  const Flag* Find(std::string_view spelling) const;
};

// Each file in verbs/ defines one of these. Verbs are listed in the order of `position`.
struct Verb {
  Verb(int position, Command (*define)());
};

std::vector<Command> AllCommands();

// A failure with ErrorCode::kUsage. Without a next step, the user is pointed to the verb's help.
tl::unexpected<Error> Misuse(std::string what, std::string cause = "", std::string next_step = "");

// "did you mean 'check'?", or "" if no candidate is close.
std::string DidYouMean(std::string_view word, const std::vector<std::string>& candidates);

// "truestatus", or "kubectl truestatus" when run as a plugin.
const std::string& ProgramName();
void SetProgramName(std::string_view invoked_as);

}  // namespace truestatus::cli
