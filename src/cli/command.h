#pragma once

#include <cstdint>
#include <functional>
#include <map>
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
  kUnsure = 3,  // From `wait`, for a fleet with a gap, or with --strict.
};

// Called once for each value that a flag is given.
using Setter = std::function<Result<>(const std::string& value)>;

// What completion offers from the kubeconfig or the cluster.
enum class Lookup : uint8_t { kNone, kContexts, kClusters, kUsers, kNamespaces, kObjects };

// A flag, or the positional arguments.
struct Flag {
  std::vector<std::string> names;  // "-n", "--namespace"; none for the arguments.
  std::string value_name;          // Empty for a switch, which also takes "=true" and "=false".
  std::string help;
  Setter set;
  std::string default_value;             // The help shows it. Option() takes it from its target.
  std::vector<std::string> choices;      // If any, no other value is taken.
  std::vector<std::string> suggestions;  // For completion, where other values are taken too.
  std::string group = "Options";
  bool* given = nullptr;  // If not null, it is set when the flag is.
  Lookup lookup = Lookup::kNone;

  bool takes_value() const { return !value_name.empty(); }
};

// A verb as data. The parser, the help, completion and the man page are all made from it.
struct Command {
  std::string name;                   // "check", "rollout status"
  std::string summary;                // One line.
  std::string details;                // Follows the flags in the help.
  std::vector<std::string> examples;  // Each without the program's name.
  std::optional<Flag> arguments;
  std::vector<Flag> flags;
  std::function<Result<ExitCode>()> run;
  ExitCode failure_code = ExitCode::kCannotRun;  // For an error, in its flags or from `run`.
  bool hidden = false;

  // `names` is as in "-n,--namespace". Each target must outlive the Command.
  Flag& Add(std::string_view names, Flag flag);
  Flag& Switch(std::string_view names, bool& target, std::string help);
  Flag& Option(std::string_view names, Duration& target, std::string help);
  Flag& Option(std::string_view names, std::string value_name, std::string& target,
               std::string help);
  Flag& Option(std::string_view names, std::string value_name, int64_t& target, std::string help);
  Flag& Option(std::string_view names, std::string value_name, std::vector<std::string>& target,
               std::string help);
  Flag& Arguments(std::string value_name, std::vector<std::string>& target, std::string help);

  // The flag that is spelt "-n" or "--namespace", or null.
  const Flag* Find(std::string_view spelling) const;
};

// Each file in verbs/ defines one of these. Verbs are listed in the order of `position`.
class Verb {
 public:
  template <typename Flags, typename Run>
  Verb(int position, Command (*define)(Flags&), Run run) {
    All().emplace(position, [=] {
      const auto flags = std::make_shared<Flags>();
      Command command = define(*flags);
      command.run = [=] { return run(*flags); };
      return command;
    });
  }

  static std::vector<Command> Commands();

 private:
  static std::multimap<int, std::function<Command()>>& All();
};

// A failure with ErrorCode::kUsage. Without a next step, the user is pointed to the verb's help.
tl::unexpected<Error> Misuse(std::string what, std::string cause = "", std::string next_step = "");

inline constexpr const char* kDurationForms = "a duration such as 30s, 5m or 1h30m";

// Assigns what `parse` gives, or says that the value is not `expected`: "a whole number".
Setter Parsing(auto& target, auto parse, const char* expected) {
  return [&target, parse, expected](const std::string& text) -> Result<> {
    const auto value = parse(text);
    if (!value) return Misuse("'" + text + "' is not " + expected);
    target = *value;
    return {};
  };
}

// "did you mean 'check'?", or "" if no candidate is close.
std::string DidYouMean(std::string_view word, const std::vector<std::string>& candidates);

// "truestatus", or "kubectl truestatus" when run as a plugin.
std::string ProgramName();

}  // namespace truestatus::cli
