#include "verify/rules.h"

#include <algorithm>
#include <vector>

namespace truestatus::verify {

std::span<const model::Rule> AllRules() {
  static const std::vector<model::Rule> kRules = [] {
    std::vector<model::Rule> rules;
    for (const model::Descriptor& one : model::Registry()) {
      rules.insert(rules.end(), one.rules.begin(), one.rules.end());
    }
    rules.push_back({rule::kSpecNotObserved, "A controller has not taken up an object's spec"});
    return rules;
  }();
  return kRules;
}

const model::Rule* FindRule(std::string_view name) {
  const auto found = std::ranges::find(AllRules(), name, &model::Rule::name);
  return found == AllRules().end() ? nullptr : &*found;
}

}  // namespace truestatus::verify
