#include "kinds/rollout/holds.h"

#include <fmt/core.h>

#include "base/text.h"
#include "kinds/deployment/deployment.h"
#include "kinds/describe.h"

namespace truestatus::kinds {
namespace {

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
bool HoldsUp(Why why, bool outdated, const Deployment* deployment) {
  if (why == Why::kMisscheduled || why == Why::kNodeGone || why == Why::kNotSelected) return false;
  if (deployment == nullptr) return true;
  if (why == Why::kTerminating) return deployment->strategy == Strategy::kRecreate;
  return !outdated && why != Why::kCompleted && why != Why::kFailed;
}

void Collect(const TreeNode& branch, bool outdated, const Deployment* deployment,
             std::vector<Hold>& holds) {
  outdated = outdated || branch.outdated;
  if (branch.reason && HoldsUp(branch.reason->why, outdated, deployment)) {
    holds.push_back({.who = Who(branch),
                     .reason = *branch.reason,
                     .outdated = outdated,
                     .missing = branch.part == explain::Part::kMissing,
                     .pod = branch.judgement ? branch.judgement->object.key : model::ObjectKey()});
  }
  for (const TreeNode& child : branch.children) Collect(child, outdated, deployment, holds);
}

std::vector<Hold> HoldsUnder(const TreeNode& root, const model::ObjectKey& key,
                             const model::Cluster& cluster) {
  const auto* deployment =
      key.kind == Deployment::kKind ? cluster.Find<Deployment>(key.ns, key.name) : nullptr;
  std::vector<Hold> holds;
  Collect(root, false, deployment, holds);
  return holds;
}

}  // namespace

std::vector<Hold> FindHolds(const explain::Explanation& explanation,
                            const model::Cluster& cluster) {
  return HoldsUnder(explanation.root, explanation.object.key, cluster);
}

std::vector<Hold> FindHolds(TreeBuilder& builder, const model::ObjectKey& workload) {
  return HoldsUnder(explain::BuildTree(builder, workload), workload, builder.cluster());
}

}  // namespace truestatus::kinds
