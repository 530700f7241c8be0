#include "kinds/daemon_set/daemon_set.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <unordered_map>

#include "status/counting.h"

namespace truestatus::kinds {
namespace {

// The pod that stands for each node, by the id of the node's name.
using Representatives = std::unordered_map<uint32_t, const model::Pod*>;

const model::Symbol& NodeOf(const model::Pod& pod) {
  return pod.node.empty() ? pod.wanted_node : pod.node;
}

// During a surge the old pod stands for the node until it is gone.
bool Outranks(const model::Pod& one, const model::Pod& other) {
  return std::tuple(one.node.empty(), one.meta.created, one.meta.name.view()) <
         std::tuple(other.node.empty(), other.meta.created, other.meta.name.view());
}

// Picks the representatives; every other pod gets its share here.
Representatives PickRepresentatives(const DaemonSet& set, const status::Facts& facts,
                                    std::vector<status::Share>& passed_over) {
  // Older controllers go on counting a pod that has ended until it is quite gone.
  const bool drops_ended = facts.minor.value_or(28) >= 27;
  Representatives chosen;
  for (const model::Pod* pod : facts.cluster.OwnedBy<model::Pod>(set.meta)) {
    if (!status::StillSelects(set.selector, pod->meta)) {
      passed_over.push_back({pod, 0, status::Shortfall::kNotSelected});
    } else if (drops_ended && pod->terminal() && pod->meta.deleting()) {
      passed_over.push_back({pod, 0, status::Shortfall::kEnded});
    } else if (NodeOf(*pod).empty()) {
      passed_over.push_back({pod, 0, status::Shortfall::kNodeGone});
    } else if (const auto [held, added] = chosen.emplace(NodeOf(*pod).id(), pod); !added) {
      if (Outranks(*pod, *held->second)) std::swap(pod, held->second);
      passed_over.push_back({pod, 0, status::Shortfall::kShadowed});
    }
  }
  return chosen;
}

// The two marks by which a pod is known to have the present template.
struct PresentMarks {
  std::string_view hash;
  std::string_view generation;

  PresentMarks(const DaemonSet& set, const model::Cluster& cluster)
      : generation(set.meta.annotations[model::annotation::kTemplateGeneration]) {
    if (const ControllerRevision* revision = PresentRevision(set, cluster)) {
      hash = revision->meta.labels["controller-revision-hash"];
    }
  }

  bool On(const model::Pod& pod) const {
    return (!hash.empty() && pod.meta.labels["controller-revision-hash"] == hash) ||
           (!generation.empty() && pod.meta.labels["pod-template-generation"] == generation);
  }
};

status::Share ShareOfRepresentative(const model::Pod& pod, const DaemonSet& set,
                                    const PresentMarks& marks, const status::Facts& facts) {
  status::Share share{&pod, status::kTotal};
  status::CountReadiness(share, set.min_ready, facts);
  if (marks.On(pod)) share.counters |= status::kUpdated;
  return share;
}

status::Share Misscheduled(const model::Pod* pod) {
  return {pod, status::kMisscheduled, status::Shortfall::kMisscheduled};
}

// Adds the pods of nodes whose fit is open. As many are misscheduled as the status says: those
// without which its other counts come out best.
void AddOpenPods(std::vector<status::Share> open, const DaemonSetStatus& said,
                 std::vector<status::Share>& pods) {
  if (open.empty()) return;
  std::ranges::sort(open, {},
                    [](const status::Share& share) { return share.pod->meta.name.view(); });
  std::array<std::pair<status::Counter, int64_t>, 3> excess{{{status::kReady, said.ready},
                                                             {status::kAvailable, said.available},
                                                             {status::kUpdated, said.updated}}};
  for (auto& [counter, count] : excess) {
    count = status::CountIn(pods, counter) + status::CountIn(open, counter) - count;
  }
  const auto gain = [&](const status::Share& share) {
    int sum = 0;
    for (const auto& [counter, count] : excess) {
      if (share.in(counter)) sum += count > 0 ? 1 : -1;
    }
    return sum;
  };
  for (int32_t placed = status::CountIn(pods, status::kMisscheduled);
       placed < said.misscheduled && !open.empty(); ++placed) {
    const auto best = std::ranges::max_element(open, {}, gain);
    for (auto& [counter, count] : excess) count -= best->in(counter) ? 1 : 0;
    pods.push_back(Misscheduled(best->pod));
    open.erase(best);
  }
  pods.insert(pods.end(), open.begin(), open.end());
}

// How many nodes have no pod, and may or may not be meant to have one.
struct OpenNodes {
  int32_t all = 0;
  int32_t unknown = 0;
};

void AddOpenNodes(OpenNodes open, int32_t said_desired, DaemonSetRecount& recount) {
  DaemonSetStatus& status = recount.status;
  const int32_t added =
      std::clamp(said_desired, status.desired, status.desired + open.all) - status.desired;
  status.desired += added;
  status.unavailable += added;
  recount.rests_on_unknown_selector = added < open.unknown;
}

void SumUpNodes(DaemonSetRecount& recount, const PresentMarks& marks) {
  DaemonSetStatus& status = recount.status;
  status.current = status::CountIn(recount.pods, status::kTotal);
  status.desired = status.current + static_cast<int32_t>(recount.empty_nodes.size());
  status.misscheduled = status::CountIn(recount.pods, status::kMisscheduled);
  status.ready = status::CountIn(recount.pods, status::kReady);
  status.available = status::CountIn(recount.pods, status::kAvailable);
  status.unavailable = status.desired - status.available;
  status.updated = status::CountIn(recount.pods, status::kUpdated);
  // After a rollback, a pod of an earlier generation has the present hash.
  recount.knows_updated = !marks.hash.empty() || status.updated == status.current;
  recount.changes_at = status::NextAvailable(recount.pods);
}

DaemonSetRecount RecountByNodes(const DaemonSet& set, const status::Facts& facts) {
  DaemonSetRecount recount;
  const PresentMarks marks(set, facts.cluster);
  Representatives unplaced = PickRepresentatives(set, facts, recount.pods);
  const auto* ns = facts.cluster.Find<model::Namespace>({}, set.meta.ns);
  std::vector<status::Share> open_pods;
  OpenNodes open_nodes;
  for (const model::Node* node : facts.cluster.All<model::Node>()) {
    const Fit fit = FitOf(set, *node, ns);
    const auto here = unplaced.extract(node->meta.name.id());
    if (here.empty()) {
      if (fit == Fit::kYes) recount.empty_nodes.push_back(node);
      if (fit == Fit::kOpen || fit == Fit::kUnknown) ++open_nodes.all;
      if (fit == Fit::kUnknown) ++open_nodes.unknown;
    } else if (fit == Fit::kNo) {
      recount.pods.push_back(Misscheduled(here.mapped()));
    } else {
      // A pod shows that the unknown selector admits its node.
      (fit == Fit::kOpen ? open_pods : recount.pods)
          .push_back(ShareOfRepresentative(*here.mapped(), set, marks, facts));
    }
  }
  AddOpenPods(std::move(open_pods), set.status, recount.pods);
  for (const auto& [node, pod] : unplaced)
    recount.pods.push_back({pod, 0, status::Shortfall::kNodeGone});
  SumUpNodes(recount, marks);
  AddOpenNodes(open_nodes, set.status.desired, recount);
  return recount;
}

DaemonSetRecount RecountByPods(const DaemonSet& set, const status::Facts& facts) {
  DaemonSetRecount recount;
  const PresentMarks marks(set, facts.cluster);
  for (const auto& [node, pod] : PickRepresentatives(set, facts, recount.pods)) {
    recount.pods.push_back(ShareOfRepresentative(*pod, set, marks, facts));
  }
  SumUpNodes(recount, marks);
  recount.has_nodes = false;
  recount.status.desired = set.status.desired;
  recount.status.unavailable =
      status::Saturated(int64_t{set.status.desired} - recount.status.available);
  return recount;
}

bool IsAnyNodeRedacted(const DaemonSet& set, const DaemonSetRecount& recount,
                       const model::Cluster& cluster) {
  const auto hides_what_matters = [&](const model::Node* node) {
    return model::IsRedacted(node->meta.name.view()) ||
           (node->meta.labels.redacted() &&
            (set.placement.required_affinity || !set.placement.node_selector.empty()) &&
            recount.status.desired != set.status.desired);
  };
  return set.placement.node_selector.redacted() ||
         std::ranges::any_of(cluster.All<model::Node>(), hides_what_matters);
}

// A list of nodes that is only assumed whole must at least have those that the pods are on.
bool HasAllNodes(const DaemonSet& set, const DaemonSetRecount& recount,
                 const model::Cluster& cluster) {
  const model::Extent extent = cluster.coverage.Of(model::Node::kKind, "");
  const bool pod_on_missing_node = std::ranges::any_of(
      recount.pods,
      [](const status::Share& share) { return share.shortfall == status::Shortfall::kNodeGone; });
  if (extent == model::Extent::kAbsent || IsAnyNodeRedacted(set, recount, cluster)) {
    return false;
  }
  return extent == model::Extent::kProven || !pod_on_missing_node ||
         recount.status.desired == set.status.desired;
}

}  // namespace

std::vector<std::string> DaemonSetRecount::EmptyNodeNames() const {
  std::vector<std::string> names;
  for (const model::Node* node : empty_nodes) names.push_back(node->meta.name.str());
  std::ranges::sort(names);
  return names;
}

DaemonSetRecount RecountDaemonSet(const DaemonSet& set, const status::Facts& facts) {
  DaemonSetRecount recount = RecountByNodes(set, facts);
  if (!HasAllNodes(set, recount, facts.cluster)) recount = RecountByPods(set, facts);
  // Without the revisions, a pod may be updated though its generation is old; never the reverse.
  recount.knows_updated = recount.knows_updated || set.status.updated < recount.status.updated;
  if (!recount.knows_updated) recount.status.updated = set.status.updated;
  return recount;
}

}  // namespace truestatus::kinds
