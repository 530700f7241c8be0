#include "cli/judging_flags.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "cli/names.h"

namespace truestatus::cli {
namespace {

bool IsGlob(std::string_view text) { return text.find_first_of("*?[") != std::string_view::npos; }

// An ignore that can match nothing is a typo, and would leave its author waiting for silence.
Result<> RequireSomeRule(const std::string& pattern) {
  const verify::Ignore any_object{.rule = pattern};
  const auto covered = [&](const std::string& rule) { return any_object.Covers(rule, {}); };
  if (std::ranges::any_of(RuleNames(), covered)) return {};
  return Fail(UnknownRule(pattern));
}

Result<verify::Ignore> ParseIgnore(std::string_view text) {
  const size_t colon = text.find(':');
  verify::Ignore ignore{.rule = std::string(text.substr(0, colon))};
  RETURN_IF_ERROR(RequireSomeRule(ignore.rule));
  if (colon == std::string_view::npos) return ignore;

  const std::vector<std::string_view> parts = Split(text.substr(colon + 1), '/');
  if (parts.size() != 3 || parts[0].empty() || parts[2].empty()) {
    return Misuse(fmt::format("'{}' is not RULE or RULE:KIND/NAMESPACE/NAME", text), "",
                  fmt::format("write * for any part, as in '{}:*/shop/web-*'", ignore.rule));
  }
  ignore.kind = Lowercase(parts[0]);
  if (!IsGlob(ignore.kind)) {
    const Result<model::Kind> kind = JudgedKind(ignore.kind);
    RETURN_IF_ERROR(kind);
    ignore.kind = Lowercase((*kind)->name);
  }
  ignore.ns = parts[1];
  ignore.name = parts[2];
  return ignore;
}

}  // namespace

void JudgingFlags::AddGraceTo(Command& command) {
  Flag& flag =
      command.Option("--grace", grace, "How long a status may trail the facts before it is wrong.");
  flag.set = [this, set = flag.set](const std::string& text) {
    grace_given = true;
    return set(text);
  };
}

void JudgingFlags::AddTo(Command& command) {
  AddGraceTo(command);
  const auto add = [this](const std::string& list) -> Result<> {
    for (const std::string_view text : Split(list, ',')) {
      Result<verify::Ignore> ignore = ParseIgnore(Trim(text));
      RETURN_IF_ERROR(ignore);
      ignores.push_back(*std::move(ignore));
    }
    return {};
  };
  command.flags.push_back({.names = "--ignore",
                           .value_name = "RULE[:KIND/NS/NAME]",
                           .help = "Drop these findings. Each part may be a glob. Repeatable.",
                           .set = add,
                           .suggestions = RuleNames()});
}

void JudgingFlags::AddNowTo(Command& command) {
  const auto set = [this](const std::string& text) -> Result<> {
    now = ParseTime(text);
    if (!now) return Misuse(fmt::format("'{}' is not a time such as 2026-03-01T10:00:00Z", text));
    return {};
  };
  command.flags.push_back(
      {.names = "--now",
       .value_name = "TIME",
       .help = "When the dump was taken. Without it: the time that it records, or its last event.",
       .set = set});
}

void JudgingFlags::AddStrictTo(Command& command) {
  command.Switch("--strict", strict, "Exit 3 if something is suspect or could not be checked.");
}

verify::Options JudgingFlags::ToOptions() const {
  return {.grace = std::chrono::ceil<Seconds>(grace), .ignores = ignores};
}

}  // namespace truestatus::cli
