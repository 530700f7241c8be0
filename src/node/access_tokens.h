#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "kube/client.h"

// How `check --nodes` shows an agent who it is. The API server's pod proxy forwards no credential,
// and the user's own must not go to a pod. So it asks for a token that only agents accept, of a
// service account that may only read evidence, and sends that in a header of ours.
namespace truestatus::node {

inline constexpr std::string_view kAgentAudience = "truestatus-node";
// On an agent's pod: the name of that service account, in the pod's own namespace.
inline constexpr std::string_view kEvidenceAccountAnnotation = "truestatus/evidence-account";

// For any thread.
class EvidenceTokens {
 public:
  explicit EvidenceTokens(kube::Client api_server) : api_server_(std::move(api_server)) {}

  // The header to send. Neither a token nor a refusal is asked for again within a few minutes.
  Result<std::string> HeaderFor(const std::string& ns, const std::string& account);

 private:
  struct Issued {
    Result<std::string> header;
    std::chrono::steady_clock::time_point renew_at;
  };

  Result<std::string> Request(const std::string& ns, const std::string& account) const;

  const kube::Client api_server_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, Issued> issued_;
};

}  // namespace truestatus::node
