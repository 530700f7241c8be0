#include "node/survey.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_set>

#include "base/parallel.h"
#include "base/text.h"
#include "kube/read.h"
#include "node/testimony.h"
#include "status/pod.h"

namespace truestatus::node {
namespace {

struct SurveyedNode {
  model::Symbol name;
  bool has_agent = false;  // One that answers.
  std::optional<kube::ProbeSample> baseline;
  std::unordered_map<model::ObjectKey, uint64_t> versions;  // Of its pods when it was last asked.
  Result<Testimony> answer;
  bool partial_noted = false;
  bool may_have_phantoms = true;
};

// One gap for each reason: without the right, every node of a large cluster has the same.
using NodeGaps = std::map<std::string, std::map<std::string, Error>>;  // By reason and node.

void NoteGaps(const NodeGaps& gaps, model::Coverage& coverage) {
  for (const auto& [reason, errors] : gaps) {
    std::vector<std::string> nodes;
    for (const auto& [node, error] : errors) nodes.push_back(node);
    const Error& first = errors.begin()->second;
    const std::string detail = fmt::format(
        "the {} on {} {} ({})", nodes.size() == 1 ? "kubelet" : "kubelets", NameSome(nodes),
        reason == "partial" ? "answered only in part" : "could not be asked", first.line());
    coverage.Note({"", "", reason, detail});
  }
}

bool HasOwnKubelet(const model::Symbol& node, const model::Cluster& cluster) {
  return status::HealthOf(node, {cluster, Time{}}) != status::NodeHealth::kVirtual &&
         !status::IsOfVirtualCluster(node, cluster);
}

class Surveyor {
 public:
  Surveyor(kube::Client api_server, Progress progress)
      : api_server_(std::move(api_server)), progress_(std::move(progress)) {}

  void Look(model::Cluster& cluster, std::span<const model::ObjectKey> doubted) {
    if (!agents_) agents_.emplace(api_server_);
    std::vector<SurveyedNode*> asking = NodesToAsk(cluster, doubted);
    const auto deadline = Clock::Real().Now() + kLongestProbeWatch;
    while (!asking.empty()) {
      progress_("asking " + Count(asking.size(), "node"));
      AskAll(asking, cluster);
      Seconds wait{0};
      NodeGaps gaps;
      for (SurveyedNode* node : asking) {
        Apply(*node, cluster, gaps);
        if (node->answer) wait = std::max(wait, node->answer->ask_again_in);
      }
      NoteGaps(gaps, cluster.coverage);
      std::erase_if(asking, [](const SurveyedNode* node) {
        return !node->answer || node->answer->ask_again_in == Seconds{0};
      });
      if (asking.empty() || Clock::Real().Now() + wait > deadline) return;
      progress_("waiting for the kubelets' next probes");
      Clock::Real().Sleep(wait);
    }
  }

 private:
  // Evidence must never be older than the status that it is held against.
  std::vector<SurveyedNode*> NodesToAsk(const model::Cluster& cluster,
                                        std::span<const model::ObjectKey> doubted) {
    const std::unordered_set<model::ObjectKey> in_doubt(doubted.begin(), doubted.end());
    std::vector<SurveyedNode*> asking;
    std::unordered_set<model::Symbol> chosen;
    const auto choose = [&](SurveyedNode& node) {
      // One that has failed is not asked again: each look would wait for it.
      if (node.answer && chosen.insert(node.name).second) asking.push_back(&node);
    };
    for (const model::Pod* pod : cluster.All<model::Pod>()) {
      if (pod->node.empty() || pod->terminal()) continue;
      SurveyedNode& node = NodeNamed(pod->node);
      const auto [version, unseen] = node.versions.try_emplace(KeyOf(*pod));
      const bool changed =
          std::exchange(version->second, pod->meta.resource_version) != pod->meta.resource_version;
      if (unseen || changed || in_doubt.contains(KeyOf(*pod))) choose(node);
    }
    for (const auto& [key, pod] : cluster.phantom_pods) {
      if (in_doubt.contains(key)) choose(NodeNamed(pod.node));
    }
    // A node that has no pod in the API may still run one.
    if (cluster.coverage.Of(model::Pod::kKind, "") != model::Extent::kProven) return asking;
    for (const model::Node* node : cluster.All<model::Node>()) {
      const model::Symbol& name = node->meta.name;
      if (!nodes_.contains(name) && HasOwnKubelet(name, cluster) && node->ready.holds()) {
        choose(NodeNamed(name));
      }
    }
    return asking;
  }

  SurveyedNode& NodeNamed(const model::Symbol& name) {
    SurveyedNode& node = nodes_[name];
    if (node.name.empty()) node = {name, agents_->HasOneOn(name.str())};
    return node;
  }

  void AskAll(const std::vector<SurveyedNode*>& asking, const model::Cluster& cluster) {
    constexpr size_t kAtOnce = 16;
    std::ignore = InParallel(asking.size(), kAtOnce, [&](size_t at) -> Result<> {
      Ask(*asking[at], cluster);
      return {};
    });
  }

  void Ask(SurveyedNode& node, const model::Cluster& cluster) {
    const PodsOfNode pods = cluster.PodsOn(node.name);
    const std::string name = node.name.str();
    if (node.has_agent) node.answer = agents_->Question(name, pods);
    if (!node.has_agent || !node.answer) {
      Result<Testimony> answer = QuestionKubelet(api_server_, name, pods, node.baseline);
      if (!answer && node.has_agent) {
        // The agent's error goes first, since the right to ask it is much the smaller one.
        const Error &agent = node.answer.error(), &kubelet = answer.error();
        answer = Fail(
            {kubelet.code, agent.what, fmt::format("{}; and {}", agent.cause, kubelet.line())});
      }
      node.answer = std::move(answer);
      node.has_agent = false;
    } else if (node.may_have_phantoms) {
      AddStrangers(api_server_, name, pods, *node.answer);
    }
    if (!node.answer) return;
    std::erase_if(node.answer->strangers, [&](const model::Pod& pod) {
      return !HasOwnKubelet(node.name, cluster) || !IsPhantom(pod, cluster, *node.answer);
    });
    node.may_have_phantoms = !node.answer->strangers.empty();
  }

  // Our list is older than the kubelet's, so the API server is asked once more, past its cache.
  bool IsPhantom(const model::Pod& pod, const model::Cluster& cluster, Testimony& testimony) const {
    if (cluster.coverage.Of(model::Pod::kKind, pod.meta.ns.view()) != model::Extent::kProven) {
      return false;
    }
    const Result<std::optional<model::Object>> known = kube::Get(api_server_, KeyOf(pod));
    if (!known) testimony.lacking = known.error();
    return known && (!*known || model::MetaOf(**known).uid != pod.meta.uid);
  }

  static void Apply(SurveyedNode& node, model::Cluster& cluster, NodeGaps& gaps) {
    for (const model::Pod* pod : cluster.PodsOn(node.name)) {
      cluster.witnesses.erase(KeyOf(*pod));
      cluster.static_pods.erase(KeyOf(*pod));
    }
    std::erase_if(cluster.phantom_pods,
                  [&](const auto& one) { return one.second.node == node.name; });
    if (!node.answer) {
      const bool forbidden = node.answer.error().code == ErrorCode::kForbidden;
      gaps[forbidden ? "forbidden" : "failed"][node.name.str()] = node.answer.error();
      return;
    }
    Testimony& testimony = *node.answer;
    if (testimony.lacking && !std::exchange(node.partial_noted, true)) {
      gaps["partial"][node.name.str()] = *testimony.lacking;
    }
    for (model::PodWitness& witness : std::exchange(testimony.witnesses, {})) {
      cluster.witnesses[witness.pod] = witness;
    }
    for (const model::Pod& pod : std::exchange(testimony.static_pods, {})) {
      cluster.static_pods[KeyOf(pod)] = pod;
    }
    for (model::Pod& pod : std::exchange(testimony.strangers, {})) {
      pod.node = node.name;
      cluster.phantom_pods[KeyOf(pod)] = pod;
    }
  }

  kube::Client api_server_;
  Progress progress_;
  std::optional<Agents> agents_;
  std::unordered_map<model::Symbol, SurveyedNode> nodes_;
};

}  // namespace

Survey SurveyNodes(kube::Client api_server, Progress progress) {
  const auto surveyor = std::make_shared<Surveyor>(std::move(api_server), std::move(progress));
  return [surveyor](model::Cluster& cluster, std::span<const model::ObjectKey> doubted) {
    surveyor->Look(cluster, doubted);
    return Result<>();
  };
}

}  // namespace truestatus::node
