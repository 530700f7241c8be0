#include "rollout/holds.h"

#include <fmt/core.h>

#include "base/text.h"
#include "kinds/deployment/deployment.h"

namespace truestatus::rollout {
namespace {

using explain::TreeNode;
using explain::Why;

std::string Who(const TreeNode& branch) {
  if (branch.members.empty()) {
    return branch.remark.empty() ? branch.label
                                 : fmt::format("{} ({})", branch.label, branch.remark);
  }
  std::vector<std::string> names;
  for (const explain::Member& member : branch.members) names.push_back(member.key.name.str());
  return fmt::format("{} ({})", branch.label, NameSome(names));
}

// `deployment` is null for the other kinds, which replace a pod only once it is gone.
bool HoldsUp(Why why, bool outdated, const kinds::Deployment* deployment) {
  if (why == Why::kMisscheduled || why == Why::kNodeGone || why == Why::kNotSelected) return false;
  if (deployment == nullptr) return true;
  if (why == Why::kTerminating) return deployment->strategy == kinds::Strategy::kRecreate;
  return !outdated && why != Why::kCompleted && why != Why::kFailed;
}

void Collect(const TreeNode& branch, bool outdated, const kinds::Deployment* deployment,
             std::vector<Hold>& holds) {
  outdated = outdated || branch.outdated;
  if (branch.reason && HoldsUp(branch.reason->why, outdated, deployment)) {
    holds.push_back({.who = Who(branch),
                     .reason = *branch.reason,
                     .outdated = outdated,
                     .missing = branch.part == explain::Part::kMissing});
  }
  for (const TreeNode& child : branch.children) Collect(child, outdated, deployment, holds);
}

}  // namespace

std::vector<Hold> FindHolds(const explain::Explanation& explanation,
                            const model::Cluster& cluster) {
  const model::ObjectKey& key = explanation.object.key;
  const auto* deployment = key.kind == kinds::Deployment::kKind
                               ? cluster.Find<kinds::Deployment>(key.ns, key.name)
                               : nullptr;
  std::vector<Hold> holds;
  Collect(explanation.root, false, deployment, holds);
  return holds;
}

}  // namespace truestatus::rollout
