#include "cli/names.h"

#include <fmt/core.h>

#include "base/text.h"
#include "cli/command.h"
#include "verify/rules.h"

namespace truestatus::cli {

Result<model::Kind> JudgedKind(std::string_view spelling) {
  const std::optional<model::Kind> kind = model::KindSpelled(spelling);
  if (kind && (*kind)->judged) return *kind;

  std::vector<std::string> spellings;
  for (const model::Kind kind : model::AllKinds()) {
    if (!kind->judged) continue;
    spellings.push_back(Lowercase(kind->name));
    spellings.emplace_back(kind->plural);
    if (!kind->short_name.empty()) spellings.emplace_back(kind->short_name);
  }
  const std::string lower = Lowercase(spelling);
  const std::string_view word = Split(lower, '.').front();
  // Every short name is close to every other: "cm" is no misspelt "rc".
  std::string next_step = kind || word.size() <= 3 ? "" : DidYouMean(word, spellings);
  if (next_step.empty()) next_step = "choose from " + Join(JudgedPlurals(), ", ");
  return Misuse(fmt::format("'{}' is not a type whose status can be checked", spelling), "",
                next_step);
}

std::vector<std::string> JudgedPlurals() {
  std::vector<std::string> plurals;
  for (const model::Kind kind : model::AllKinds()) {
    if (kind->judged) plurals.emplace_back(kind->plural);
  }
  return plurals;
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
