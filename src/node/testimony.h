#pragma once

#include <map>
#include <mutex>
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

// The agents that run in a cluster. For any thread.
class Agents {
 public:
  // It finds none if pods cannot be listed everywhere.
  explicit Agents(kube::Client api_server);

  bool HasOneOn(const std::string& node) const { return by_node_.contains(node); }
  Result<Testimony> Question(const std::string& node, PodsOfNode pods);

 private:
  struct Agent {
    std::string proxy_path;
    std::string ns;
    std::string account;  // The service account whose token it wants. Empty if it names none.
  };
  struct Token {
    Result<std::string> header;
    Instant renew_at = Instant::min();
  };

  // Neither a token nor a refusal is asked for again within a few minutes.
  Result<std::string> TokenHeader(const Agent& agent);

  const kube::Client api_server_;
  std::map<std::string, Agent> by_node_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, Token> tokens_;  // By namespace and account.
};

// The counters are compared with `baseline`, which the first call fills.
Result<Testimony> QuestionKubelet(const kube::Client& api_server, const std::string& node,
                                  PodsOfNode pods, std::optional<kube::ProbeSample>& baseline);

// An agent tells only of pods that are named to it, so the strangers must come from the kubelet.
void AddStrangers(const kube::Client& api_server, const std::string& node, PodsOfNode pods,
                  Testimony& testimony);

// How long the counters are watched, at most: a probe with the defaults takes 30 s to fail.
inline constexpr Seconds kLongestProbeWatch{35};

}  // namespace truestatus::node
