#include "cli/dispatch.h"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <ostream>

#include "base/text.h"
#include "cli/completion.h"
#include "cli/help.h"
#include "cli/parser.h"

namespace truestatus::cli {
namespace {

constexpr std::string_view kVersionLine = "truestatus " TRUESTATUS_VERSION "\n";

struct Invocation {
  const Command* command = nullptr;
  CommandLine line;  // Without the verb.
};

// Only a verb's own flags tell whether a word is the verb or a flag's value, so each verb that
// occurs at all gets to read the line.
std::optional<Invocation> FindVerb(std::span<const Command> commands,
                                   std::span<const std::string> arguments) {
  std::optional<Invocation> behind_unknown_flag;
  for (const Command& command : commands) {
    const std::vector<std::string_view> verb = Split(command.name, ' ');
    if (std::ranges::find(arguments, verb.front()) == arguments.end()) continue;
    CommandLine line = ParseCommandLine(command, arguments);
    const auto found = std::search(line.words.begin(), line.words.end(), verb.begin(), verb.end());
    if (found == line.words.end()) continue;
    const bool leads = found == line.words.begin();
    line.words.erase(found, found + std::ssize(verb));
    if (leads) return Invocation{&command, std::move(line)};
    if (!line.unknown_flags.empty()) behind_unknown_flag = {&command, std::move(line)};
  }
  return behind_unknown_flag;
}

Result<> RefuseUnknownFlag(const Command& command, const std::string& argument) {
  // What follows the name may be a credential.
  const std::string name = argument.substr(0, argument.starts_with("--") ? argument.find('=') : 2);
  std::vector<std::string> known{"--help"};
  for (const Flag& flag : command.flags) known.push_back(flag.names.back());
  const std::string what = fmt::format("'{}' has no flag {}", command.name, name);
  if (name == "--all-contexts")
    return Misuse(what, "only check and explain read several", "run it once for each --context");
  return Misuse(what, "", DidYouMean(name, known));
}

Result<> SetFlag(const Flag& flag, const std::string& value) {
  if (flag.given != nullptr) *flag.given = true;
  Result<> set;
  if (flag.choices.empty() || std::ranges::count(flag.choices, value) > 0) {
    set = flag.set(value);
  } else {
    set = Misuse(fmt::format("'{}' is not one of {}", value, Join(flag.choices, ", ")), "",
                 DidYouMean(value, flag.choices));
  }
  if (!set && !flag.names.empty()) set.error().what.insert(0, flag.names.back() + ": ");
  return set;
}

Result<> SetFlags(const Command& command, const CommandLine& line) {
  if (!line.unknown_flags.empty()) return RefuseUnknownFlag(command, line.unknown_flags.front());
  if (line.malformed) return Misuse("a flag lacks its value", *line.malformed);
  for (const auto& [flag, value] : line.values) RETURN_IF_ERROR(SetFlag(*flag, value));
  for (const std::string& word : line.words) {
    if (!command.arguments) {
      return Misuse(fmt::format("'{}' takes no arguments, but got '{}'", command.name, word));
    }
    RETURN_IF_ERROR(SetFlag(*command.arguments, word));
  }
  return {};
}

Result<ExitCode> RunVerb(const Invocation& invocation, std::ostream& out) {
  const auto& [command, line] = invocation;
  if (line.help || line.version) {
    out << (line.help ? VerbHelp(*command) : kVersionLine);
    return ExitCode::kOk;
  }
  RETURN_IF_ERROR(SetFlags(*command, line));
  try {
    return command->run();
  } catch (const std::exception& failure) {
    // Our code throws nothing else, but the standard library does when memory or threads run out.
    return Fail({ErrorCode::kIo, fmt::format("'{}' could not finish", command->name),
                 failure.what(), "check the limits on memory and threads, or report a bug"});
  }
}

// The start of a verb stands for it, and so does either word of "rollout status".
std::optional<std::string> NearestVerb(const std::string& word,
                                       std::span<const std::string> verbs) {
  for (const std::string& verb : verbs) {
    if (word.size() > 1 && verb.starts_with(Lowercase(word))) return verb;
  }
  if (std::optional<std::string> nearest = Nearest(word, verbs)) return nearest;
  for (const std::string& verb : verbs) {
    const std::vector<std::string_view> parts = Split(verb, ' ');
    if (Nearest(word, std::vector<std::string>(parts.begin(), parts.end()))) return verb;
  }
  return std::nullopt;
}

Result<ExitCode> RefuseUnknownVerb(std::span<const Command> commands, const CommandLine& line) {
  std::vector<std::string> verbs;
  for (const Command& command : commands) {
    if (!command.hidden) verbs.push_back(command.name);
  }
  const std::string choice = "the verbs are " + Join(verbs, ", ");
  for (const std::string& word : line.words) {
    const std::string what = fmt::format("'{}' is not a verb", word);
    if (const std::optional<std::string> verb = NearestVerb(word, verbs)) {
      return Misuse(what, "", fmt::format("did you mean '{}'?", *verb));
    }
    // Behind a flag, a word may be its value, and even a credential.
    if (line.unknown_flags.empty()) return Misuse(what, choice);
  }
  return Misuse("no verb was given", choice);
}

Result<ExitCode> RunWithoutVerb(std::span<const Command> commands,
                                std::span<const std::string> arguments, std::ostream& out) {
  const CommandLine line = ParseCommandLine({}, arguments);
  if (line.version || line.words == std::vector<std::string>{"version"}) {
    out << kVersionLine;
  } else if (line.help) {
    out << ProgramHelp(commands);
  } else {
    return RefuseUnknownVerb(commands, line);
  }
  return ExitCode::kOk;
}

}  // namespace

ExitCode Dispatch(std::span<const Command> commands, std::span<const std::string> arguments,
                  std::ostream& out, std::ostream& err) {
  if (arguments.empty()) {
    // In a pipeline, a run that checked nothing must not pass.
    err << ProgramHelp(commands);
    return ExitCode::kCannotRun;
  }
  if (arguments.front() == "__complete") {  // The shells' scripts and kubectl all ask this way.
    out << Complete(commands, arguments.subspan(1));
    return ExitCode::kOk;
  }
  std::vector<std::string> words(arguments.begin(), arguments.end());
  if (words.front() == "help") words.front() = "--help";

  const std::optional<Invocation> invocation = FindVerb(commands, words);
  Result<ExitCode> result =
      invocation ? RunVerb(*invocation, out) : RunWithoutVerb(commands, words, out);
  if (!out.flush() && result) {
    result = Fail({ErrorCode::kIo, "cannot write to standard output", "",
                   "check that the file or pipe that it leads to has room"});
  }
  if (result) return *result;

  Error& error = result.error();
  if (error.code == ErrorCode::kUsage && error.next_step.empty()) {
    const std::string verb = invocation ? " " + invocation->command->name : "";
    error.next_step = fmt::format("see '{}{} --help'", ProgramName(), verb);
  }
  err << Describe(error);
  return invocation ? invocation->command->failure_code : ExitCode::kCannotRun;
}

}  // namespace truestatus::cli
