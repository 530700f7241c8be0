#include "model/selector_syntax.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <vector>

#include "base/text.h"

namespace truestatus::model {
namespace {

struct OperatorSpelling {
  std::string_view text;
  Operator op;
  bool takes_list = false;
};

constexpr std::array<OperatorSpelling, 7> kOperators{{
    {"==", Operator::kIn},
    {"=", Operator::kIn},
    {"!=", Operator::kNotIn},
    {">", Operator::kGt},
    {"<", Operator::kLt},
    {"in", Operator::kIn, true},
    {"notin", Operator::kNotIn, true},
}};

bool FitsLabelValue(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '-' || letter == '_' ||
         letter == '.';
}

bool FitsLabelKey(char letter) { return FitsLabelValue(letter) || letter == '/'; }

// Cuts at the commas that are not inside a list of values.
std::vector<std::string_view> SelectorTerms(std::string_view text) {
  std::vector<std::string_view> terms;
  size_t start = 0;
  bool in_list = false;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '(' || text[at] == ')') in_list = text[at] == '(';
    if (text[at] != ',' || in_list) continue;
    terms.push_back(Trim(text.substr(start, at - start)));
    start = at + 1;
  }
  terms.push_back(Trim(text.substr(start)));
  return terms;
}

std::optional<std::vector<Symbol>> ParseOperands(std::string_view text,
                                                 const OperatorSpelling& spelling) {
  std::vector<std::string_view> operands{text};
  if (spelling.takes_list) {
    if (!text.starts_with('(') || !text.ends_with(')')) return std::nullopt;
    operands = Split(text.substr(1, text.size() - 2), ',');
  }
  const bool numeric = spelling.op == Operator::kGt || spelling.op == Operator::kLt;
  std::vector<Symbol> values;
  for (const std::string_view operand : operands) {
    const std::string_view value = Trim(operand);
    if (!std::ranges::all_of(value, FitsLabelValue)) return std::nullopt;
    if (numeric && !ParseInteger(value)) return std::nullopt;
    values.emplace_back(value);
  }
  return values;
}

std::optional<Requirement> ParseRequirement(std::string_view term) {
  const bool negated = term.starts_with('!');
  if (negated) term = Trim(term.substr(1));
  const std::string_view key(term.begin(), std::ranges::find_if_not(term, FitsLabelKey));
  const std::string_view rest = Trim(term.substr(key.size()));
  if (key.empty() || (negated && !rest.empty())) return std::nullopt;
  if (rest.empty()) {
    return Requirement{Symbol(key), negated ? Operator::kDoesNotExist : Operator::kExists};
  }
  for (const OperatorSpelling& spelling : kOperators) {
    if (!rest.starts_with(spelling.text)) continue;
    auto values = ParseOperands(Trim(rest.substr(spelling.text.size())), spelling);
    if (!values) break;
    return Requirement{Symbol(key), spelling.op, *std::move(values)};
  }
  return std::nullopt;
}

}  // namespace

Result<Selector> ParseSelector(std::string_view text) {
  Selector selector;
  for (const std::string_view term : SelectorTerms(text)) {
    std::optional<Requirement> requirement = ParseRequirement(term);
    if (!requirement) {
      return Fail({ErrorCode::kUsage, fmt::format("cannot read the selector '{}'", text),
                   fmt::format("'{}' is not a requirement on a label", term),
                   "write it as for kubectl: app=web, tier!=db, 'env in (a,b)', key or '!key'"});
    }
    selector.expressions.push_back(*std::move(requirement));
  }
  return selector;
}

}  // namespace truestatus::model
