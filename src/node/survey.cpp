#include "node/survey.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <thread>
#include <unordered_set>

#include "base/text.h"
#include "kube/read.h"
#include "node/testimony.h"
#include "status/pod.h"

namespace truestatus::node {
namespace {

struct SurveyedNode {
  model::Symbol name;
  std::optional<AgentPod> agent;  // Empty if there is none that answers.
  std::optional<kube::ProbeSample> baseline;
  std::unordered_map<model::ObjectKey, uint64_t> versions;  // Of its pods when it was last asked.
  Result<Testimony> answer;
  bool partial_noted = false;
  bool may_have_phantoms = true;
};

// One gap for each reason: without the right, every node of a large cluster has the same.
class NodeGaps {
 public:
  void Add(const model::Symbol& node, const std::string& reason, const Error& error) {
    by_reason_[reason].emplace(node.str(), error);
  }

  void NoteIn(model::Coverage& coverage) const {
    for (const auto& [reason, errors] : by_reason_) {
      std::vector<std::string> nodes;
      for (const auto& [node, error] : errors) nodes.push_back(node);
      const Error& first = errors.begin()->second;
      coverage.Note(
          {"", "", reason,
           fmt::format("the {} on {} {} ({}{}{})", nodes.size() == 1 ? "kubelet" : "kubelets",
                       NameSome(nodes),
                       reason == "partial" ? "answered only in part" : "could not be asked",
                       first.what, first.cause.empty() ? "" : ": ", first.cause)});
    }
  }

 private:
  std::map<std::string, std::map<std::string, Error>> by_reason_;  // And by node.
};

// The agent's error goes first, since the right to ask it is much the smaller one.
Error NeitherAnswers(const Error& agent, const Error& kubelet) {
  return {kubelet.code, agent.what,
          fmt::format("{}; and {}: {}", agent.cause, kubelet.what, kubelet.cause)};
}

bool HasOwnKubelet(const model::Symbol& node, const model::Cluster& cluster) {
  return status::HealthOf(node, {cluster, Time{}}) != status::NodeHealth::kVirtual &&
         !status::IsOfVirtualCluster(node, cluster);
}

class Surveyor {
 public:
  Surveyor(kube::Client api_server, Progress progress)
      : api_server_(std::move(api_server)), tokens_(api_server_), progress_(std::move(progress)) {}

  void Look(model::Cluster& cluster, std::span<const model::ObjectKey> doubted) {
    if (!agents_) agents_ = FindAgents(api_server_);
    std::vector<SurveyedNode*> asking = NodesToAsk(cluster, doubted);
    const auto deadline = std::chrono::steady_clock::now() + kLongestProbeWatch;
    while (!asking.empty()) {
      progress_("asking " + Count(static_cast<int64_t>(asking.size()), "node"));
      AskAll(asking, cluster);
      Seconds wait{0};
      NodeGaps gaps;
      for (SurveyedNode* node : asking) {
        Apply(*node, cluster, gaps);
        if (node->answer) wait = std::max(wait, node->answer->ask_again_in);
      }
      gaps.NoteIn(cluster.coverage);
      std::erase_if(asking, [](const SurveyedNode* node) {
        return !node->answer || node->answer->ask_again_in == Seconds{0};
      });
      if (asking.empty() || std::chrono::steady_clock::now() + wait > deadline) return;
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
    const auto [entry, is_new] = nodes_.try_emplace(name);
    if (is_new) {
      entry->second.name = name;
      const auto agent = agents_->find(name.str());
      if (agent != agents_->end()) entry->second.agent = agent->second;
    }
    return entry->second;
  }

  void AskAll(const std::vector<SurveyedNode*>& asking, const model::Cluster& cluster) {
    constexpr size_t kAtOnce = 16;
    std::atomic<size_t> next = 0;
    std::vector<std::jthread> workers;
    while (workers.size() < std::min(kAtOnce, asking.size())) {
      workers.emplace_back([&] {
        for (size_t at = next++; at < asking.size(); at = next++) Ask(*asking[at], cluster);
      });
    }
  }

  void Ask(SurveyedNode& node, const model::Cluster& cluster) {
    const PodsOfNode pods = cluster.PodsOn(node.name);
    std::optional<Error> agent_error;
    if (node.agent) {
      node.answer = QuestionAgent(api_server_, *node.agent, tokens_, node.name.str(), pods);
      if (!node.answer) {
        agent_error = node.answer.error();
        node.agent.reset();
      }
    }
    if (!node.agent) {
      node.answer = QuestionKubelet(api_server_, node.name.str(), pods, node.baseline);
      if (!node.answer && agent_error) {
        node.answer = Fail(NeitherAnswers(*agent_error, node.answer.error()));
      }
    } else if (node.may_have_phantoms) {
      AddStrangers(node.name, pods, *node.answer);
    }
    if (!node.answer) return;
    std::erase_if(node.answer->strangers, [&](const model::Pod& pod) {
      return !HasOwnKubelet(node.name, cluster) || !IsPhantom(pod, cluster, *node.answer);
    });
    node.may_have_phantoms = !node.answer->strangers.empty();
  }

  void AddStrangers(const model::Symbol& node, PodsOfNode pods, Testimony& testimony) const {
    Result<std::vector<model::Pod>> strangers = FindStrangers(api_server_, node.str(), pods);
    if (strangers) {
      testimony.strangers = *std::move(strangers);
    } else if (strangers.error().code != ErrorCode::kForbidden) {
      // Agents are there so that nobody needs this right.
      testimony.lacking = strangers.error();
    }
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
      const Error& error = node.answer.error();
      return gaps.Add(node.name, error.code == ErrorCode::kForbidden ? "forbidden" : "failed",
                      error);
    }
    Testimony& testimony = *node.answer;
    if (testimony.lacking && !std::exchange(node.partial_noted, true)) {
      gaps.Add(node.name, "partial", *testimony.lacking);
    }
    for (model::PodWitness& witness : std::exchange(testimony.witnesses, {})) {
      const model::ObjectKey key = witness.pod;
      cluster.witnesses[key] = std::move(witness);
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
  EvidenceTokens tokens_;
  Progress progress_;
  std::optional<std::map<std::string, AgentPod>> agents_;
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
