#include "cli/judging_flags.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "cli/scope_flags.h"
#include "verify/rules.h"

namespace truestatus::cli {
namespace {

Result<verify::Ignore> ParseIgnore(std::string_view text) {
  const size_t colon = text.find(':');
  verify::Ignore ignore{.rule = std::string(text.substr(0, colon))};
  // An ignore that can match nothing is a typo, and would leave its author waiting for silence.
  const auto covered = [&](const std::string& rule) { return ignore.Covers(rule, {}); };
  if (std::ranges::none_of(RuleNames(), covered)) return Fail(UnknownRule(ignore.rule));
  if (colon == std::string_view::npos) return ignore;

  const std::vector<std::string_view> parts = Split(text.substr(colon + 1), '/');
  if (parts.size() != 3 || parts[0].empty() || parts[2].empty()) {
    return Misuse(fmt::format("'{}' is not RULE or RULE:KIND/NAMESPACE/NAME", text), "",
                  fmt::format("write * for any part, as in '{}:*/shop/web-*'", ignore.rule));
  }
  ignore.kind = Lowercase(parts[0]);
  if (ignore.kind.find_first_of("*?[") == std::string::npos) {
    const Result<model::Kind> kind = JudgedKind(ignore.kind);
    RETURN_IF_ERROR(kind);
    ignore.kind = Lowercase((*kind)->name);
  }
  ignore.ns = parts[1];
  ignore.name = parts[2];
  return ignore;
}

}  // namespace

Flag& AddGraceFlag(Command& command, Seconds& grace) {
  const auto parse = [](std::string_view text) {
    const std::optional<Duration> exact = ParseDuration(text);
    return exact ? std::optional(std::chrono::ceil<Seconds>(*exact)) : std::nullopt;
  };
  return command.Add("--grace",
                     {.value_name = "DURATION",
                      .help = "How long a status may trail the facts before it is wrong.",
                      .set = Parsing(grace, parse, kDurationForms),
                      .default_value = FormatAge(grace)});
}

void AddIgnoreFlag(Command& command, std::vector<verify::Ignore>& ignores) {
  const auto add = [&ignores](const std::string& list) -> Result<> {
    for (const std::string_view text : Split(list, ',')) {
      Result<verify::Ignore> ignore = ParseIgnore(Trim(text));
      RETURN_IF_ERROR(ignore);
      ignores.push_back(*std::move(ignore));
    }
    return {};
  };
  command.Add("--ignore", {.value_name = "RULE[:KIND/NS/NAME]",
                           .help = "Drop these findings. Each part may be a glob. Repeatable.",
                           .set = add,
                           .suggestions = RuleNames()});
}

std::vector<std::string> RuleNames() {
  std::vector<std::string> names;
  for (const model::Rule& rule : verify::AllRules()) names.emplace_back(rule.name);
  return names;
}

Error UnknownRule(std::string_view name) {
  std::string next_step = DidYouMean(name, RuleNames());
  if (next_step.empty()) next_step = fmt::format("'{} rules' lists them", ProgramName());
  return {ErrorCode::kUsage, fmt::format("there is no rule '{}'", name), "", next_step};
}

}  // namespace truestatus::cli
