#include "cli/command.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/platform.h"
#include "base/text.h"

namespace truestatus::cli {
namespace {

// The spellings that Go takes, and so kubectl.
std::optional<bool> ParseSwitch(std::string_view text) {
  const std::string lower = Lowercase(text);
  if (lower == "true" || lower == "t" || lower == "1") return true;
  if (lower == "false" || lower == "f" || lower == "0") return false;
  return std::nullopt;
}

Setter Appending(std::vector<std::string>& target) {
  return [&target](const std::string& value) -> Result<> {
    target.push_back(value);
    return {};
  };
}

std::string DurationText(Duration duration) {
  if (duration.count() == 0) return "";
  if (duration.count() % 1000 != 0) return fmt::format("{}ms", duration.count());
  return FormatAge(std::chrono::duration_cast<Seconds>(duration));
}

}  // namespace

Flag& Command::Add(std::string_view names, Flag flag) {
  for (const std::string_view one : Split(names, ',')) flag.names.emplace_back(one);
  return flags.emplace_back(std::move(flag));
}

Flag& Command::Switch(std::string_view names, bool& target, std::string help) {
  const Setter set = Parsing(target, ParseSwitch, "true or false");
  return Add(names, {{}, "", std::move(help), set, target ? "true" : ""});
}

Flag& Command::Option(std::string_view names, Duration& target, std::string help) {
  const Setter set = Parsing(target, ParseDuration, kDurationForms);
  return Add(names, {{}, "DURATION", std::move(help), set, DurationText(target)});
}

Flag& Command::Option(std::string_view names, std::string value_name, std::string& target,
                      std::string help) {
  const Setter set = Parsing(
      target, [](const std::string& text) { return &text; }, "");
  return Add(names, {{}, std::move(value_name), std::move(help), set, target});
}

Flag& Command::Option(std::string_view names, std::string value_name, int64_t& target,
                      std::string help) {
  const Setter set = Parsing(target, ParseInteger, "a whole number");
  const std::string initial = target == 0 ? "" : std::to_string(target);
  return Add(names, {{}, std::move(value_name), std::move(help), set, initial});
}

Flag& Command::Option(std::string_view names, std::string value_name,
                      std::vector<std::string>& target, std::string help) {
  return Add(names, {{}, std::move(value_name), std::move(help), Appending(target)});
}

Flag& Command::Arguments(std::string value_name, std::vector<std::string>& target,
                         std::string help) {
  return arguments.emplace(Flag{{}, std::move(value_name), std::move(help), Appending(target)});
}

const Flag* Command::Find(std::string_view spelling) const {
  const auto found = std::ranges::find_if(
      flags, [&](const Flag& flag) { return std::ranges::count(flag.names, spelling) > 0; });
  return found == flags.end() ? nullptr : &*found;
}

std::multimap<int, std::function<Command()>>& Verb::All() {
  static std::multimap<int, std::function<Command()>> definitions;
  return definitions;
}

std::vector<Command> Verb::Commands() {
  std::vector<Command> commands;
  for (const auto& [position, define] : All()) commands.push_back(define());
  return commands;
}

tl::unexpected<Error> Misuse(std::string what, std::string cause, std::string next_step) {
  return Fail({ErrorCode::kUsage, std::move(what), std::move(cause), std::move(next_step)});
}

std::string DidYouMean(std::string_view word, const std::vector<std::string>& candidates) {
  const std::optional<std::string> nearest = Nearest(word, candidates);
  return nearest ? fmt::format("did you mean '{}'?", *nearest) : "";
}

std::string ProgramName() {
  const bool plugin = InvokedAs().starts_with("kubectl-");
  return plugin ? "kubectl truestatus" : "truestatus";
}

}  // namespace truestatus::cli
