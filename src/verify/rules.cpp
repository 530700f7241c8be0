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
    rules.push_back({rule::kCustomStatusWrong,
                     "A custom resource's status is not what its definition derives"});
    rules.push_back({rule::kSpecNotObserved, "A controller has not taken up an object's spec"});
    rules.push_back(
        {rule::kPodsNotCreated, "A workload is short of pods, and nothing refuses them"});
    // A nudge would have these two delete a pod, which is for a person to decide.
    rules.push_back({rule::kPodsNotDeleted, "A workload keeps more pods than it asks for", false});
    rules.push_back({rule::kEndedPodNotReplaced,
                     "A pod that has ended is left in its successor's place", false});
    return rules;
  }();
  return kRules;
}

const model::Rule* FindRule(std::string_view name) {
  const auto found = std::ranges::find(AllRules(), name, &model::Rule::name);
  return found == AllRules().end() ? nullptr : &*found;
}

}  // namespace truestatus::verify
