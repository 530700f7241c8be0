#include "kinds/custom/expression.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <span>

#include "base/text.h"

namespace truestatus::kinds {
namespace {

constexpr std::array<std::string_view, 7> kComparisons{"==", "!=", "<", "<=", ">", ">=", "in"};
constexpr std::array<std::string_view, 4> kMemberWords{"active", "deleting", "ready", "available"};

tl::unexpected<Error> BadTest(std::string cause) { return Fail({.cause = std::move(cause)}); }

// At spaces that are not within quotes.
std::vector<std::string_view> WordsOf(std::string_view text) {
  std::vector<std::string_view> words;
  while (!(text = Trim(text)).empty()) {
    const size_t quote = text.starts_with('"') ? text.find('"', 1) : 0;
    words.push_back(
        text.substr(0, quote == std::string_view::npos ? quote : text.find_first_of(" \n", quote)));
    text.remove_prefix(words.back().size());
  }
  return words;
}

Result<Comparison> ParseComparison(std::span<const std::string_view> words) {
  const bool negated = words.size() == 2 && words.front() == "not";
  const bool compares = words.size() == 3 && std::ranges::count(kComparisons, words[1]) > 0;
  if (words.size() != 1 && !negated && !compares) {
    return BadTest("a test is 'A', 'not A' or 'A OP B', where OP is ==, !=, <, <=, >, >= or in");
  }
  const Result<Operand> left = ParseOperand(negated ? words.back() : words.front());
  const Result<Operand> right = ParseOperand(words.back());
  RETURN_IF_ERROR(left);
  RETURN_IF_ERROR(right);
  return Comparison{*left, std::string(negated ? "not" : compares ? words[1] : ""), *right};
}

bool IsNothing(std::string_view value) { return value.empty() || value == "0" || value == "false"; }

bool Compare(const Comparison& comparison, const Evaluate& evaluate) {
  const auto value = [&](const Operand& operand) {
    return operand.type == Operand::Type::kLiteral ? operand.text : evaluate(operand);
  };
  const std::string_view op = comparison.op;
  const std::string left = value(comparison.left);
  if (op.empty() || op == "not") return IsNothing(left) != op.empty();
  const std::string right = value(comparison.right);
  if (op == "in") return !right.empty() && std::ranges::count(Split(right, '\n'), left) > 0;
  const auto one = left.empty() ? 0 : ParseInteger(left);
  const auto other = right.empty() ? 0 : ParseInteger(right);
  if (op == "==" || op == "!=") {
    const bool both_nothing =
        (left.empty() && IsNothing(right)) || (right.empty() && IsNothing(left));
    return (both_nothing || left == right || (one && one == other)) == (op == "==");
  }
  if (!one || !other) return false;
  return *one == *other ? op.ends_with('=') : (*one < *other) == op.starts_with('<');
}

}  // namespace

std::vector<PathStep> SplitPath(std::string_view path) {
  std::vector<PathStep> steps;
  for (bool more = true; more;) {
    const auto* const end = std::ranges::find_if_not(path, [](unsigned char letter) {
      return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
    });
    PathStep step{{path.begin(), end}};
    path.remove_prefix(step.name.size());
    if (const size_t close = path.find(']');
        path.starts_with('[') && close != std::string_view::npos && close > 1) {
      step.key = path.substr(1, close - 1);
      path.remove_prefix(close + 1);
    }
    more = path.starts_with('.');
    if (step.name.empty() || (!more && !path.empty())) return {};
    steps.push_back(step);
    path.remove_prefix(more ? 1 : 0);
  }
  return steps;
}

Result<Operand> ParseOperand(std::string_view word) {
  using enum Operand::Type;
  if (word.size() >= 2 && word.starts_with('"') && word.ends_with('"'))
    return Operand{kLiteral, std::string(word.substr(1, word.size() - 2))};
  if (ParseInteger(word) || word == "true" || word == "false")
    return Operand{kLiteral, std::string(word)};
  if (std::ranges::count(kMemberWords, word) > 0) return Operand{kMember, std::string(word)};
  const bool length = word.starts_with("len(") && word.ends_with(')');
  const std::vector<PathStep> steps = SplitPath(length ? word.substr(4, word.size() - 5) : word);
  if (length && steps.size() == 1 && steps.front().key.empty())
    return Operand{kSize, std::string(word), std::string(steps.front().name)};
  const std::string_view root = steps.size() < 2 ? "" : steps.front().name;
  if (root == "metadata" || root == "spec" || root == "status")
    return Operand{kField, std::string(word)};
  if (root.empty() || length)
    return BadTest(fmt::format(
        "'{}' is not a path such as status.replicas, a number, or text in double quotes", word));
  const std::string field(word.substr(word.find('.') + 1));
  return root == "child" ? Operand{kMember, field} : Operand{kRelated, field, std::string(root)};
}

Result<Test> ParseTest(std::string_view text) {
  Test test{.text = std::string(text)};
  std::vector<std::string_view> words = WordsOf(text);
  words.emplace_back("or");
  for (auto first = words.begin(); first != words.end();) {
    const auto last = std::find(first, words.end(), "or");
    Result<Comparison> comparison = ParseComparison({first, last});
    RETURN_IF_ERROR(comparison);
    test.any.push_back(*std::move(comparison));
    first = last + 1;
  }
  return test;
}

bool Holds(const Test& test, const Evaluate& evaluate) {
  return std::ranges::any_of(test.any,
                             [&](const Comparison& one) { return Compare(one, evaluate); });
}

bool Holds(const Tests& tests, const Evaluate& evaluate) {
  return std::ranges::all_of(tests, [&](const Test& test) { return Holds(test, evaluate); });
}

}  // namespace truestatus::kinds
