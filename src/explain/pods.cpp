#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/text.h"
#include "explain/container.h"
#include "explain/tree_builder.h"
#include "explain/warnings.h"
#include "model/volume.h"
#include "status/pod.h"

namespace truestatus::explain {
namespace {

using model::Pod;
using verify::Verdict;

// Two pods in trouble are worth reading one by one. More say the same again.
constexpr size_t kMostInTrouble = 2;
constexpr size_t kMostNodesUnderFold = 3;

std::string NodeStateText(model::Truth ready) {
  if (ready == model::Truth::kTrue) return "Ready";
  return ready == model::Truth::kFalse ? "NotReady" : "unreachable";
}

TreeNode NodeLeaf(TreeBuilder& builder, const model::Symbol& name) {
  const model::Node* node = builder.cluster().FindNode(name);
  if (node == nullptr) return BuildTreeIfFound(builder, {model::Node::kKind, {}, name});
  TreeNode branch = builder.Start(model::KeyOf(*node));
  branch.reported = NodeStateText(node->ready.status);
  if (std::ranges::any_of(node->taints, [](const model::Taint& taint) {
        return taint.key == "node.kubernetes.io/unschedulable";
      })) {
    branch.remark = "cordoned";
  }
  if (branch.judgement) TreeBuilder::Settle(branch, "no heartbeat");
  return branch;
}

// What the node itself says of the container, if it was asked.
std::string WitnessText(const Pod& pod, const model::Symbol& name, const model::Cluster& cluster) {
  const auto witness = cluster.witnesses.find(model::KeyOf(pod));
  if (witness == cluster.witnesses.end()) return "";
  for (const model::ContainerWitness& container : witness->second.containers) {
    if (container.name != name) continue;
    std::vector<std::string> words;
    if (container.state) words.emplace_back(model::Name(*container.state));
    if (container.ready == model::Truth::kTrue) words.emplace_back("ready");
    if (container.ready == model::Truth::kFalse) words.emplace_back("not ready");
    return Join(words, ", ");
  }
  return "";
}

void AddContainersAndNode(TreeBuilder& builder, TreeNode& branch, const Pod& pod,
                          PodListing listing) {
  if (pod.node.empty()) return;
  for (const model::ContainerSpec& container : pod.spec->containers) {
    const model::ContainerStatus* state = model::FindStatus(pod.containers, container.name);
    const bool restarted = state != nullptr && state->restart_count > 0;
    branch.children.push_back({.part = Part::kContainer,
                               .label = ContainerLabel(container),
                               .remark = restarted ? Count(state->restart_count, "restart") : "",
                               .reported = ContainerStateText(state),
                               .actual = WitnessText(pod, container.name, builder.cluster())});
  }
  if (!listing.under_node) branch.children.push_back(NodeLeaf(builder, pod.node));
}

// Only a pod that has not started can be waiting for a volume.
void AddClaims(TreeBuilder& builder, TreeNode& branch, const Pod& pod) {
  constexpr model::Kind kClaim = model::PersistentVolumeClaim::kKind;
  if (pod.phase != model::Phase::kPending || !builder.facts().Lists(kClaim, pod.meta.ns)) return;
  for (const model::Symbol& claim : pod.claims)
    branch.children.push_back(BuildTreeIfFound(builder, {kClaim, pod.meta.ns, claim}));
}

std::string PodStateText(const Pod& pod, std::string_view phase, bool ready) {
  std::string text = ready ? "ready" : "not ready";
  if (pod.terminating()) return "terminating, " + text;
  if (phase.empty() || phase == "Running") return text;
  return ready ? fmt::format("{}, ready", phase) : std::string(phase);
}

std::string ActualPhase(const TreeNode& branch, const Pod& pod) {
  if (branch.judgement) {
    for (const verify::Field& field : branch.judgement->compared) {
      if (field.path == "status.phase") return verify::ToText(field.actual);
    }
  }
  return std::string(model::Name(pod.phase));
}

TreeNode PodBranch(TreeBuilder& builder, const Pod& pod, std::optional<Reason> reason,
                   PodListing listing) {
  TreeNode branch = builder.Start(model::KeyOf(pod));
  if (listing.under_node) branch.label += " in " + pod.meta.ns.str();
  branch.reason = std::move(reason);
  branch.reported = PodStateText(pod, model::Name(pod.phase), pod.ready.holds());
  AddContainersAndNode(builder, branch, pod, listing);
  AddClaims(builder, branch, pod);
  TreeBuilder::Settle(branch, PodStateText(pod, ActualPhase(branch, pod),
                                           status::ReadinessOf(pod, builder.facts()).ready));
  return branch;
}

bool IsOld(const status::Share& share) {
  return share.in(status::kTotal) && share.pod->active() && !share.in(status::kUpdated) &&
         share.shortfall != status::Shortfall::kShadowed;
}

bool InTrouble(const TreeNode& pod) {
  return pod.verdict() > Verdict::kUnknown || (pod.reason && pod.reason->why != Why::kCompleted);
}

// Pods with equal keys are alike. The order puts the worst first.
auto Likeness(const TreeNode& pod) {
  const bool disputed = pod.judgement && !pod.judgement->findings.empty();
  return std::tuple(-static_cast<int>(pod.verdict()), !InTrouble(pod),
                    pod.reason ? pod.reason->why : Why{}, pod.reason ? pod.reason->summary : "",
                    disputed ? pod.judgement->findings.front().rule : "", pod.outdated,
                    pod.reported, pod.actual);
}

struct AlikePods {
  std::vector<TreeNode> branches;
  std::vector<Member> members;
};

std::string NodesText(std::span<const Member> members) {
  std::set<std::string> names;
  for (const Member& member : members) {
    if (!member.node.empty()) names.insert(member.node.str());
  }
  if (names.empty()) return "";
  if (names.size() > 2) return "on " + Count(std::ssize(names), "node");
  return "on " + Join(std::vector(names.begin(), names.end()), ", ");
}

// A fold hides its pods' containers, but not a node that is in trouble.
void AddAilingNodes(TreeBuilder& builder, TreeNode& fold, std::span<const Member> members) {
  std::set<std::string> seen;
  for (const Member& member : members) {
    if (!IsAiling(status::HealthOf(member.node, builder.facts()))) continue;
    if (!seen.insert(member.node.str()).second) continue;
    fold.children.push_back(NodeLeaf(builder, member.node));
    if (fold.children.size() == kMostNodesUnderFold) return;
  }
}

// One line for the pods, with their nodes in its remark.
TreeNode Fold(TreeBuilder& builder, AlikePods pods, PodListing listing) {
  TreeNode fold = std::move(pods.branches.front());
  fold.children.clear();
  if (const std::string nodes = NodesText(pods.members); !listing.under_node && !nodes.empty()) {
    fold.remark = fold.remark.empty() ? nodes : fold.remark + ", " + nodes;
  }
  if (!listing.under_node) AddAilingNodes(builder, fold, pods.members);
  if (pods.members.size() == 1) return fold;
  fold.part = Part::kFold;
  fold.count = pods.members.size();
  fold.label = Count(std::ssize(pods.members), "pod");
  fold.members = std::move(pods.members);
  return fold;
}

}  // namespace

void AddPods(TreeBuilder& builder, TreeNode& parent, std::span<const status::Share> shares,
             PodListing listing) {
  std::vector<std::pair<status::Share, std::optional<Reason>>> shown;
  for (const status::Share& share : shares) {
    std::optional<Reason> reason = WhyNotCounted(share, builder.facts());
    if (reason || builder.shows_counted_pods) shown.emplace_back(share, std::move(reason));
  }
  std::ranges::sort(shown, {}, [](const auto& one) {
    return std::pair(one.first.pod->meta.ns.view(), one.first.pod->meta.name.view());
  });
  std::map<decltype(Likeness(parent)), AlikePods> groups;
  for (auto& [share, reason] : shown) {
    TreeNode pod = PodBranch(builder, *share.pod, std::move(reason), listing);
    pod.outdated = listing.has_revisions && IsOld(share);
    if (pod.outdated && listing.knows_revision) pod.remark = "old revision";
    AlikePods& group = groups[Likeness(pod)];
    group.members.push_back({model::KeyOf(*share.pod), share.pod->node});
    group.branches.push_back(std::move(pod));
  }
  for (auto& [likeness, group] : groups) {
    const bool dull = InTrouble(group.branches.front()) ? group.members.size() > kMostInTrouble
                                                        : shares.size() > 1;
    if (builder.folds() && dull) {
      parent.children.push_back(Fold(builder, std::move(group), listing));
    } else {
      std::ranges::move(group.branches, std::back_inserter(parent.children));
    }
  }
}

TreeNode ExplainPod(TreeBuilder& builder, const Pod& pod) {
  return PodBranch(builder, pod, WhyNotServing(pod, builder.facts()), {});
}

TreeNode ExplainNode(TreeBuilder& builder, const model::Node& node) {
  TreeNode branch = NodeLeaf(builder, node.meta.name);
  const Time now = builder.facts().now;
  if (!node.ready.holds() && node.ready.since) {
    branch.notes.push_back(
        fmt::format("for {}: {}", AgeOf(node.ready.since, now), node.ready.message.view()));
  }
  const auto* lease = builder.cluster().Find<model::Lease>(
      model::Symbol(model::kNodeLeaseNamespace), node.meta.name);
  if (lease != nullptr && lease->renewed) {
    branch.notes.push_back(fmt::format("its last heartbeat was {} ago",
                                       AgeOf(builder.cluster().heartbeats.LastHeard(*lease), now)));
  }
  if (!branch.judgement) branch.notes.emplace_back("its Lease was not read, so it is not judged");
  if (builder.facts().cluster.coverage.Of(model::Pod::kKind, "") == model::Extent::kAbsent) {
    branch.notes.emplace_back("its pods are shown only for the namespaces that were read");
  }
  std::vector<status::Share> shares;
  for (const Pod* pod : builder.cluster().PodsOn(node.meta.name)) shares.push_back({.pod = pod});
  AddPods(builder, branch, shares, {.under_node = true});
  return branch;
}

}  // namespace truestatus::explain
