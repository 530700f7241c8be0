#pragma once

#include <string>
#include <vector>

#include "explain/tree_builder.h"

namespace truestatus::kinds {

// Pods that a rollout waits for, all for one reason.
struct Hold {
  std::string who;  // "pod/web-1", "5 pods (web-1, web-2 and 3 more)", "2 missing pods"
  explain::Reason reason;
  bool outdated = false;  // The rollout is to replace them, so their trouble may end by itself.
  bool missing = false;
  model::ObjectKey pod;  // The first of them, unless they are missing.

  std::string str() const { return who + ": " + reason.str(); }
};

// Of the pods that the explanation of a workload finds short, those that keep its rollout waiting.
std::vector<Hold> FindHolds(const explain::Explanation& explanation, const model::Cluster& cluster);
std::vector<Hold> FindHolds(explain::TreeBuilder& builder, const model::ObjectKey& workload);

}  // namespace truestatus::kinds
