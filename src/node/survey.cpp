#include "node/survey.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <unordered_set>

#include "base/text.h"
#include "node/testimony.h"

namespace truestatus::node {
namespace {

struct SurveyedNode {
  model::Symbol name;
  std::string agent;  // Its proxy path; empty if there is none that answers.
  std::optional<kube::ProbeSample> baseline;
  std::unordered_map<model::ObjectKey, uint64_t> versions;  // Of its pods when it was last asked.
  Result<Testimony> answer;
  bool partial_noted = false;
};

model::Gap GapFor(const model::Symbol& node, std::string reason, const Error& error) {
  return {"Node", "", std::move(reason),
          fmt::format("no evidence from {}: {}: {}", node.view(), error.what, error.cause)};
}

class Surveyor {
 public:
  Surveyor(kube::Client api_server, Progress progress)
      : api_server_(std::move(api_server)), progress_(std::move(progress)) {}

  void Look(model::Cluster& cluster, std::span<const model::ObjectKey> doubted) {
    if (!agents_) agents_ = FindAgents(api_server_);
    std::vector<SurveyedNode*> asking = NodesToAsk(cluster, doubted);
    const auto deadline = std::chrono::steady_clock::now() + kLongestProbeWatch;
    while (!asking.empty()) {
      progress_("asking " + Count(static_cast<int64_t>(asking.size()), "node"));
      AskAll(asking, cluster);
      Seconds wait{0};
      for (SurveyedNode* node : asking) {
        Apply(*node, cluster);
        if (node->answer) wait = std::max(wait, node->answer->ask_again_in);
      }
      std::erase_if(asking, [](const SurveyedNode* node) {
        return !node->answer || node->answer->ask_again_in == Seconds{0};
      });
      if (asking.empty() || std::chrono::steady_clock::now() + wait > deadline) return;
      progress_("waiting for the kubelets' next probes");
      kube::SleepFor(wait);
    }
  }

 private:
  // Evidence must never be older than the status that it is held against.
  std::vector<SurveyedNode*> NodesToAsk(const model::Cluster& cluster,
                                        std::span<const model::ObjectKey> doubted) {
    const std::unordered_set<model::ObjectKey> in_doubt(doubted.begin(), doubted.end());
    std::vector<SurveyedNode*> asking;
    std::unordered_set<model::Symbol> chosen;
    for (const model::Pod* pod : cluster.All<model::Pod>()) {
      if (pod->node.empty() || pod->terminal()) continue;
      const auto [entry, is_new] = nodes_.try_emplace(pod->node);
      SurveyedNode& node = entry->second;
      if (is_new) node = {.name = pod->node, .agent = (*agents_)[pod->node.str()]};
      const auto [version, unseen] = node.versions.try_emplace(KeyOf(*pod));
      const bool changed =
          std::exchange(version->second, pod->meta.resource_version) != pod->meta.resource_version;
      // One that has failed is not asked again: each look would wait for it.
      if (node.answer && (unseen || changed || in_doubt.contains(KeyOf(*pod))) &&
          chosen.insert(pod->node).second) {
        asking.push_back(&node);
      }
    }
    return asking;
  }

  void AskAll(const std::vector<SurveyedNode*>& asking, const model::Cluster& cluster) const {
    constexpr size_t kAtOnce = 16;
    std::atomic<size_t> next = 0;
    std::vector<std::jthread> workers;
    while (workers.size() < std::min(kAtOnce, asking.size())) {
      workers.emplace_back([&] {
        for (size_t at = next++; at < asking.size(); at = next++) Ask(*asking[at], cluster);
      });
    }
  }

  void Ask(SurveyedNode& node, const model::Cluster& cluster) const {
    const PodsOfNode pods = cluster.PodsOn(node.name);
    if (!node.agent.empty()) {
      node.answer = QuestionAgent(api_server_, node.agent, node.name.str(), pods);
      if (node.answer) return;
      node.agent.clear();
    }
    node.answer = QuestionKubelet(api_server_, node.name.str(), pods, node.baseline);
  }

  static void Apply(SurveyedNode& node, model::Cluster& cluster) {
    for (const model::Pod* pod : cluster.PodsOn(node.name)) {
      cluster.witnesses.erase(KeyOf(*pod));
      cluster.static_pods.erase(KeyOf(*pod));
    }
    if (!node.answer) {
      const Error& error = node.answer.error();
      cluster.coverage.Note(
          GapFor(node.name, error.code == ErrorCode::kForbidden ? "forbidden" : "failed", error));
      return;
    }
    Testimony& testimony = *node.answer;
    if (testimony.lacking && !std::exchange(node.partial_noted, true)) {
      cluster.coverage.Note(GapFor(node.name, "partial", *testimony.lacking));
    }
    for (model::PodWitness& witness : std::exchange(testimony.witnesses, {})) {
      const model::ObjectKey key = witness.pod;
      cluster.witnesses[key] = std::move(witness);
    }
    for (const model::Pod& pod : std::exchange(testimony.static_pods, {})) {
      cluster.static_pods[KeyOf(pod)] = pod;
    }
  }

  kube::Client api_server_;
  Progress progress_;
  std::optional<std::map<std::string, std::string>> agents_;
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
