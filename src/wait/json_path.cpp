#include "wait/json_path.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/json.h"
#include "base/text.h"

namespace truestatus::wait {
namespace {

constexpr size_t kLongestPath = 1000;

tl::unexpected<Error> BadPath(std::string cause) {
  return Fail({.code = ErrorCode::kUsage, .cause = std::move(cause)});
}

std::optional<double> AsNumber(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number)
                                                                  : std::nullopt;
}

bool Compares(const std::string& left, std::string_view op, const std::string& right) {
  if (op.empty()) return true;
  if (op == "==" || op == "!=") return (left == right) == (op == "==");
  const std::optional<double> one = AsNumber(left);
  const std::optional<double> other = AsNumber(right);
  const std::partial_ordering order = one && other ? *one <=> *other : left <=> right;
  if (order == std::partial_ordering::equivalent) return op.ends_with('=');
  return (order == std::partial_ordering::less) == op.starts_with('<');
}

}  // namespace

size_t FindOutsideBrackets(std::string_view text, std::string_view marks) {
  int depth = 0;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\\') {
      ++at;
    } else if (quote != 0) {
      if (c == quote) quote = 0;
    } else if (depth == 0 && marks.find(c) != std::string_view::npos) {
      return at;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else {
      depth += c == '[' || c == '{' ? 1 : c == ']' || c == '}' ? -1 : 0;
    }
  }
  return std::string_view::npos;
}

std::string_view Unquoted(std::string_view text) {
  const bool quoted =
      text.size() >= 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
  return quoted ? text.substr(1, text.size() - 2) : text;
}

Result<JsonPathQuery::Step> JsonPathQuery::ParseBracket(std::string_view inside) {
  if (inside == "*") return Step{Step::kEach};
  if (ParseInteger(inside)) return Step{Step::kIndex, std::string(inside)};
  if (Unquoted(inside) != inside) {
    Step field{Step::kField, std::string(Unquoted(inside))};
    std::erase(field.text, '\\');
    return field;
  }
  if (!inside.starts_with("?(") || !inside.ends_with(')')) {
    return BadPath("[" + std::string(inside) + "] is no index, name, * or filter");
  }
  const std::string_view test = Trim(inside.substr(2, inside.size() - 3));
  const size_t begin = std::min(FindOutsideBrackets(test, "=!<>"), test.size());
  const size_t end = std::min(test.find_first_not_of("=!<>", begin), test.size());
  Step filter{Step::kFilter, std::string(Unquoted(Trim(test.substr(end)))),
              std::string(test.substr(begin, end - begin))};
  constexpr std::array<std::string_view, 7> kOperators{"", "==", "!=", "<", "<=", ">", ">="};
  if (!test.starts_with('@') || std::ranges::count(kOperators, filter.op) == 0) {
    return BadPath(R"(a filter looks like [?(@.type=="Ready")])");
  }
  if (const std::string_view field = Trim(test.substr(1, begin - 1)); !field.empty()) {
    Result<JsonPathQuery> within = Parse(field);
    RETURN_IF_ERROR(within);
    filter.within = std::move(within->steps_);
  }
  return filter;
}

Result<JsonPathQuery> JsonPathQuery::Parse(std::string_view text) {
  if (text.size() > kLongestPath) return BadPath("the path is too long");
  if (text.starts_with('{') && text.ends_with('}')) text = Trim(text.substr(1, text.size() - 2));
  if (text.starts_with('$')) text.remove_prefix(1);
  JsonPathQuery query;
  while (!text.empty()) {
    if (text.starts_with('[')) {
      const size_t close = FindOutsideBrackets(text.substr(1), "]");
      if (close == std::string_view::npos) return BadPath("a [ is not closed");
      Result<Step> step = ParseBracket(Trim(text.substr(1, close)));
      RETURN_IF_ERROR(step);
      query.steps_.push_back(*std::move(step));
      text.remove_prefix(close + 2);
      continue;
    }
    if (text.starts_with("..")) {
      query.steps_.push_back({Step::kDescend});
      text.remove_prefix(1);
    }
    if (text.starts_with('.')) text.remove_prefix(1);
    std::string name(text.substr(0, FindOutsideBrackets(text, ".[")));
    text.remove_prefix(name.size());
    if (name.empty() && text.starts_with('[')) continue;
    if (name.empty() || name.find_first_of("{}] \"'") != std::string::npos) {
      return BadPath("'" + name + "' is not the name of a field");
    }
    std::erase(name, '\\');
    query.steps_.push_back({name == "*" ? Step::kEach : Step::kField, name});
  }
  if (query.steps_.empty()) return BadPath("the path is empty");
  return query;
}

void JsonPathQuery::Apply(const Step& step, const Json& value, std::vector<const Json*>& found) {
  if (step.type == Step::kField) return found.push_back(&At(value, {step.text}));
  if (!value.is_structured()) return;
  if (step.type == Step::kDescend) found.push_back(&value);
  JsonPathQuery within;
  within.steps_ = step.within;
  const auto passes = [&](const std::string& text) { return Compares(text, step.op, step.text); };
  const int64_t wanted = ParseInteger(step.text).value_or(0);
  for (int64_t index = 0; const Json& element : value) {
    const bool at_index =
        value.is_array() && (wanted == index || wanted == index - std::ssize(value));
    ++index;
    if (step.type == Step::kDescend) {
      Apply(step, element, found);
    } else if (step.type == Step::kEach || (step.type == Step::kIndex && at_index) ||
               (step.type == Step::kFilter && std::ranges::any_of(within.Find(element), passes))) {
      found.push_back(&element);
    }
  }
}

std::vector<std::string> JsonPathQuery::Find(const Json& object) const {
  std::vector<const Json*> values{&object};
  for (const Step& step : steps_) {
    for (const Json* value : std::exchange(values, {})) Apply(step, *value, values);
  }
  std::vector<std::string> texts;
  for (const Json* value : values) {
    if (!value->is_null())
      texts.push_back(value->is_string() ? StringAt(*value, {}) : DumpJson(*value));
  }
  return texts;
}

std::string_view JsonPathQuery::root() const {
  return steps_.empty() ? std::string_view() : steps_.front().text;
}

}  // namespace truestatus::wait
