#include "model/labels.h"

#include <algorithm>

#include "base/text.h"

namespace truestatus::model {
namespace {

std::string_view TakeUntilNul(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find('\0'));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  return word;
}

std::string Spell(const Requirement& requirement) {
  std::vector<std::string> values;
  for (const Symbol& value : requirement.values) values.push_back(value.str());
  const std::string list = Join(values, ",");
  const std::string key = requirement.key.str();
  switch (requirement.op) {
    case Operator::kIn:
      return key + " in (" + list + ")";
    case Operator::kNotIn:
      return key + " notin (" + list + ")";
    case Operator::kDoesNotExist:
      return "!" + key;
    case Operator::kGt:
      return key + ">" + list;
    case Operator::kLt:
      return key + "<" + list;
    default:
      return requirement.key.str();
  }
}

}  // namespace

Labels::Iterator& Labels::Iterator::operator++() {
  ended_ = rest_.empty();
  current_.first = TakeUntilNul(rest_);
  current_.second = TakeUntilNul(rest_);
  return *this;
}

Labels::Labels(std::span<Label> pairs) {
  std::ranges::sort(pairs);
  thread_local std::string packed;
  packed.clear();
  for (auto [key, value] : pairs) {
    packed.append(TakeUntilNul(key)).push_back('\0');
    packed.append(TakeUntilNul(value)).push_back('\0');
  }
  packed_ = Symbol(packed);
}

Labels::Labels(std::initializer_list<Label> pairs) {
  std::vector<Label> sortable(pairs);
  *this = Labels(std::span(sortable));
}

std::optional<std::string_view> Labels::Find(std::string_view key) const {
  for (const Label& label : *this) {
    if (label.first == key) return label.second;
  }
  return std::nullopt;
}

bool Labels::Includes(const Labels& subset) const {
  if (*this == subset) return true;
  Iterator wanted = subset.begin();
  for (Iterator held = begin(); wanted != nullptr && held != nullptr; ++held) {
    if (*held == *wanted) ++wanted;
  }
  return wanted == nullptr;
}

bool Requirement::HoldsFor(std::optional<std::string_view> value) const {
  const auto listed = [&] {
    return value && std::ranges::any_of(values, [&](const Symbol& one) { return one == *value; });
  };
  const auto compares = [&](auto order) {
    if (!value || values.size() != 1) return false;
    const std::optional<int64_t> number = ParseInteger(*value);
    const std::optional<int64_t> bound = ParseInteger(values.front().view());
    return number && bound && order(*number, *bound);
  };
  switch (op) {
    case Operator::kIn:
      return listed();
    case Operator::kNotIn:
      return !values.empty() && !listed();
    case Operator::kExists:
      return values.empty() && value;
    case Operator::kDoesNotExist:
      return values.empty() && !value;
    case Operator::kGt:
      return compares(std::greater());
    case Operator::kLt:
      return compares(std::less());
    case Operator::kMalformed:
      break;
  }
  return false;
}

bool Selector::Matches(const Labels& labels) const {
  return !absent && labels.Includes(match_labels) &&
         std::ranges::all_of(expressions, [&](const Requirement& requirement) {
           return requirement.HoldsFor(labels.Find(requirement.key.view()));
         });
}

bool Selector::redacted() const {
  return match_labels.redacted() ||
         std::ranges::any_of(expressions, [](const Requirement& requirement) {
           return IsRedacted(Spell(requirement));
         });
}

std::string Selector::str() const {
  std::vector<std::string> terms;
  for (const auto& [key, value] : match_labels) {
    terms.push_back(std::string(key).append("=").append(value));
  }
  for (const Requirement& requirement : expressions) terms.push_back(Spell(requirement));
  return Join(terms, ",");
}

}  // namespace truestatus::model
