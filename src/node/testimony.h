#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "kube/client.h"
#include "kube/probes.h"
#include "model/evidence.h"
#include "model/pod.h"
#include "model/witness.h"
#include "node/access_tokens.h"

// Asking one node about its pods, from outside, by way of the API server's proxies.
namespace truestatus::node {

using PodsOfNode = std::span<const model::Pod* const>;

struct Testimony {
  std::vector<model::PodWitness> witnesses;
  std::vector<model::Pod> static_pods;
  // What the kubelet lists as the API server's, beside the pods that it was asked about.
  std::vector<model::Pod> strangers;
  std::optional<Error> lacking;  // Why it is only partial, if it is.
  // Not zero if a probe may be failing, which the counters could show this much later.
  Seconds ask_again_in{0};
};

struct AgentPod {
  std::string proxy_path;
  std::string ns;
  std::string evidence_account;  // Whose token it wants. Empty if it names none.
};

// By node. Empty if pods cannot be listed everywhere.
std::map<std::string, AgentPod> FindAgents(const kube::Client& api_server);

Result<Testimony> QuestionAgent(const kube::Client& api_server, const AgentPod& agent,
                                EvidenceTokens& tokens, const std::string& node, PodsOfNode pods);

// The counters are compared with `baseline`, which the first call fills.
Result<Testimony> QuestionKubelet(const kube::Client& api_server, const std::string& node,
                                  PodsOfNode pods, std::optional<kube::ProbeSample>& baseline);

// An agent tells only of pods that are named to it, so its testimony has no strangers.
Result<std::vector<model::Pod>> FindStrangers(const kube::Client& api_server,
                                              const std::string& node, PodsOfNode pods);

// How long the counters are watched, at most: a probe with the defaults takes 30 s to fail.
inline constexpr Seconds kLongestProbeWatch{35};

}  // namespace truestatus::node
