#include "status/daemon_set.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <unordered_map>

#include "status/counting.h"

namespace truestatus::status {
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
Representatives PickRepresentatives(const model::DaemonSet& set, const Facts& facts,
                                    std::vector<Share>& passed_over) {
  // Older controllers go on counting a pod that has ended until it is quite gone.
  const bool drops_ended = facts.minor.value_or(28) >= 27;
  Representatives chosen;
  for (const model::Pod* pod : facts.cluster.PodsOwnedBy(set.meta)) {
    if (!StillSelects(set.selector, pod->meta)) {
      passed_over.push_back({pod, 0, Shortfall::kNotSelected});
    } else if (drops_ended && pod->terminal() && pod->meta.deleting()) {
      passed_over.push_back({pod, 0, Shortfall::kEnded});
    } else if (NodeOf(*pod).empty()) {
      passed_over.push_back({pod, 0, Shortfall::kNodeGone});
    } else if (const auto [held, added] = chosen.emplace(NodeOf(*pod).id(), pod); !added) {
      if (Outranks(*pod, *held->second)) std::swap(pod, held->second);
      passed_over.push_back({pod, 0, Shortfall::kShadowed});
    }
  }
  return chosen;
}

// The two marks by which a pod is known to have the present template.
struct PresentMarks {
  std::string_view hash;
  std::string_view generation;

  PresentMarks(const model::DaemonSet& set, const model::Cluster& cluster)
      : generation(set.meta.annotations[model::annotation::kTemplateGeneration]) {
    if (const model::ControllerRevision* revision = PresentRevision(set, cluster)) {
      hash = revision->meta.labels["controller-revision-hash"];
    }
  }

  bool On(const model::Pod& pod) const {
    return (!hash.empty() && pod.meta.labels["controller-revision-hash"] == hash) ||
           (!generation.empty() && pod.meta.labels["pod-template-generation"] == generation);
  }
};

Share ShareOfRepresentative(const model::Pod& pod, const model::DaemonSet& set,
                            const PresentMarks& marks, const Facts& facts) {
  Share share{&pod, kTotal};
  CountReadiness(share, set.min_ready, facts);
  if (marks.On(pod)) share.counters |= kUpdated;
  return share;
}

Share Misscheduled(const model::Pod* pod) { return {pod, kMisscheduled, Shortfall::kMisscheduled}; }

// Adds the pods of nodes whose fit is open. As many are misscheduled as the status says: those
// without which its other counts come out best.
void AddOpenPods(std::vector<Share> open, const model::DaemonSetStatus& said,
                 std::vector<Share>& pods) {
  if (open.empty()) return;
  std::ranges::sort(open, {}, [](const Share& share) { return share.pod->meta.name.view(); });
  std::array<std::pair<Counter, int64_t>, 3> excess{
      {{kReady, said.ready}, {kAvailable, said.available}, {kUpdated, said.updated}}};
  for (auto& [counter, count] : excess) {
    count = CountIn(pods, counter) + CountIn(open, counter) - count;
  }
  const auto gain = [&](const Share& share) {
    int sum = 0;
    for (const auto& [counter, count] : excess) {
      if (share.in(counter)) sum += count > 0 ? 1 : -1;
    }
    return sum;
  };
  for (int32_t placed = CountIn(pods, kMisscheduled); placed < said.misscheduled && !open.empty();
       ++placed) {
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
  model::DaemonSetStatus& status = recount.status;
  const int32_t added =
      std::clamp(said_desired, status.desired, status.desired + open.all) - status.desired;
  status.desired += added;
  status.unavailable += added;
  recount.rests_on_unknown_selector = added < open.unknown;
}

void SumUpNodes(DaemonSetRecount& recount, const PresentMarks& marks) {
  model::DaemonSetStatus& status = recount.status;
  status.current = CountIn(recount.pods, kTotal);
  status.desired = status.current + static_cast<int32_t>(recount.empty_nodes.size());
  status.misscheduled = CountIn(recount.pods, kMisscheduled);
  status.ready = CountIn(recount.pods, kReady);
  status.available = CountIn(recount.pods, kAvailable);
  status.unavailable = status.desired - status.available;
  status.updated = CountIn(recount.pods, kUpdated);
  // After a rollback, a pod of an earlier generation has the present hash.
  recount.knows_updated = !marks.hash.empty() || status.updated == status.current;
  recount.changes_at = NextAvailable(recount.pods);
}

}  // namespace

DaemonSetRecount RecountDaemonSet(const model::DaemonSet& set, const Facts& facts) {
  DaemonSetRecount recount;
  const PresentMarks marks(set, facts.cluster);
  Representatives unplaced = PickRepresentatives(set, facts, recount.pods);
  const auto* ns = facts.cluster.Find<model::Namespace>({}, set.meta.ns);
  std::vector<Share> open_pods;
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
  for (const auto& [node, pod] : unplaced) recount.pods.push_back({pod, 0, Shortfall::kNodeGone});
  SumUpNodes(recount, marks);
  AddOpenNodes(open_nodes, set.status.desired, recount);
  return recount;
}

DaemonSetRecount RecountDaemonSetFromPods(const model::DaemonSet& set, const Facts& facts) {
  DaemonSetRecount recount;
  const PresentMarks marks(set, facts.cluster);
  for (const auto& [node, pod] : PickRepresentatives(set, facts, recount.pods)) {
    recount.pods.push_back(ShareOfRepresentative(*pod, set, marks, facts));
  }
  SumUpNodes(recount, marks);
  return recount;
}

}  // namespace truestatus::status
