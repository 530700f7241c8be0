#include "model/selector_union.h"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>

namespace truestatus::model {
namespace {

// It has to fit into a URL.
constexpr size_t kMostValues = 50;

// For each label that a match must have, the values that it may have.
std::map<std::string_view, std::set<std::string_view>> AllowedValues(const Selector& selector) {
  std::map<std::string_view, std::set<std::string_view>> allowed;
  for (const auto& [key, value] : selector.match_labels) allowed[key] = {value};
  for (const Requirement& requirement : selector.expressions) {
    if (requirement.op != Operator::kIn || allowed.contains(requirement.key.view())) continue;
    for (const Symbol& value : requirement.values)
      allowed[requirement.key.view()].insert(value.view());
  }
  return allowed;
}

}  // namespace

bool Covers(const Selector& broad, const Selector& narrow) {
  const auto allowed = AllowedValues(narrow);
  const auto always = [&](std::string_view key, const auto& holds) {
    const auto values = allowed.find(key);
    return values != allowed.end() && std::ranges::all_of(values->second, holds);
  };
  for (const Label& label : broad.match_labels) {
    if (!always(label.first, [&](std::string_view value) { return value == label.second; }))
      return false;
  }
  return std::ranges::all_of(broad.expressions, [&](const Requirement& requirement) {
    return std::ranges::count(narrow.expressions, requirement) > 0 ||
           always(requirement.key.view(),
                  [&](std::string_view value) { return requirement.HoldsFor(value); });
  });
}

std::optional<Selector> Unite(const Selector& one, const Selector& other) {
  auto theirs = AllowedValues(other);
  Selector united;
  for (auto& [key, values] : AllowedValues(one)) {
    if (!theirs.contains(key)) continue;
    values.merge(theirs[key]);
    if (values.size() > kMostValues) continue;
    Requirement& requirement =
        united.expressions.emplace_back(Requirement{Symbol(key), Operator::kIn, {}});
    for (const std::string_view value : values) requirement.values.emplace_back(value);
  }
  return united.expressions.empty() ? std::nullopt : std::optional(united);
}

}  // namespace truestatus::model
