#include "cli/command.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.h"

namespace truestatus::cli {
namespace {

std::multimap<int, Command (*)()>& Definitions() {
  static std::multimap<int, Command (*)()> definitions;
  return definitions;
}

std::string& CurrentProgramName() {
  static std::string name = "truestatus";
  return name;
}

// The spellings that Go takes, and so kubectl.
std::optional<bool> ParseSwitch(std::string_view text) {
  const std::string lower = Lowercase(text);
  if (lower == "true" || lower == "t" || lower == "1") return true;
  if (lower == "false" || lower == "f" || lower == "0") return false;
  return std::nullopt;
}

template <typename T>
auto Assigning(T& target, std::optional<T> (*parse)(std::string_view), const char* expected) {
  return [&target, parse, expected](const std::string& text) -> Result<> {
    const std::optional<T> value = parse(text);
    if (!value) return Misuse(fmt::format("'{}' is not {}", text, expected));
    target = *value;
    return {};
  };
}

std::string DurationText(Duration duration) {
  if (duration.count() % 1000 != 0) return fmt::format("{}ms", duration.count());
  return FormatAge(std::chrono::duration_cast<Seconds>(duration));
}

}  // namespace

std::vector<std::string> Flag::Spellings() const {
  const std::vector<std::string_view> spellings = Split(names, ',');
  return {spellings.begin(), spellings.end()};
}

Flag& Command::Switch(std::string names, bool& target, std::string help) {
  return flags.emplace_back(Flag{.names = std::move(names),
                                 .help = std::move(help),
                                 .set = Assigning(target, ParseSwitch, "true or false"),
                                 .default_value = target ? "true" : ""});
}

Flag& Command::Option(std::string names, std::string value_name, std::string& target,
                      std::string help) {
  const auto set = [&target](const std::string& value) -> Result<> {
    target = value;
    return {};
  };
  return flags.emplace_back(Flag{.names = std::move(names),
                                 .value_name = std::move(value_name),
                                 .help = std::move(help),
                                 .set = set,
                                 .default_value = target});
}

Flag& Command::Option(std::string names, std::string value_name, std::vector<std::string>& target,
                      std::string help) {
  const auto add = [&target](const std::string& value) -> Result<> {
    target.push_back(value);
    return {};
  };
  return flags.emplace_back(Flag{.names = std::move(names),
                                 .value_name = std::move(value_name),
                                 .help = std::move(help),
                                 .set = add});
}

Flag& Command::Option(std::string names, std::string value_name, int64_t& target,
                      std::string help) {
  return flags.emplace_back(Flag{.names = std::move(names),
                                 .value_name = std::move(value_name),
                                 .help = std::move(help),
                                 .set = Assigning(target, ParseInteger, "a whole number"),
                                 .default_value = target == 0 ? "" : std::to_string(target)});
}

Flag& Command::Option(std::string names, Duration& target, std::string help) {
  return flags.emplace_back(
      Flag{.names = std::move(names),
           .value_name = "DURATION",
           .help = std::move(help),
           .set = Assigning(target, ParseDuration, "a duration such as 30s, 5m or 1h30m"),
           .default_value = target.count() == 0 ? "" : DurationText(target)});
}

Flag& Command::Arguments(std::string value_name, std::vector<std::string>& target,
                         std::string help) {
  return Option("arguments", std::move(value_name), target, std::move(help));
}

const Flag* Command::Find(std::string_view spelling) const {
  const auto found = std::ranges::find_if(flags, [&](const Flag& flag) {
    return !flag.positional() && std::ranges::count(flag.Spellings(), spelling) > 0;
  });
  return found == flags.end() ? nullptr : &*found;
}

Verb::Verb(int position, Command (*define)()) { Definitions().emplace(position, define); }

std::vector<Command> AllCommands() {
  std::vector<Command> commands;
  for (const auto& [position, define] : Definitions()) commands.push_back(define());
  return commands;
}

tl::unexpected<Error> Misuse(std::string what, std::string cause, std::string next_step) {
  return Fail({ErrorCode::kUsage, std::move(what), std::move(cause), std::move(next_step)});
}

std::string DidYouMean(std::string_view word, const std::vector<std::string>& candidates) {
  const std::optional<std::string> nearest = Nearest(word, candidates);
  return nearest ? fmt::format("did you mean '{}'?", *nearest) : "";
}

const std::string& ProgramName() { return CurrentProgramName(); }

void SetProgramName(std::string_view invoked_as) {
  const bool plugin = Split(invoked_as, '/').back().starts_with("kubectl-");
  CurrentProgramName() = plugin ? "kubectl truestatus" : "truestatus";
}

}  // namespace truestatus::cli
