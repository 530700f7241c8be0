#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/json_fwd.h"
#include "base/time.h"
#include "serve/http.h"

namespace truestatus::node {

// The API server's pod proxy forwards no credential, and the user's own must not go to a pod. So
// `check --nodes` asks for a token for this audience, which only agents accept, of a service
// account that may only read evidence, and relays that in a header of ours.
inline constexpr std::string_view kAgentAudience = "truestatus-node";

// Checks callers as the kubelet does: a client certificate or a TokenReview says who it is, and a
// SubjectAccessReview whether they may. For /evidence it also takes a relayed token, if that was
// made for agents. For any thread.
class Gatekeeper {
 public:
  // Creates a review at the API server, and returns it as answered.
  using Review = std::function<Result<Json>(const char* api, const char* kind, const Json& spec)>;

  Gatekeeper(std::string node, Review review)
      : node_(std::move(node)), review_(std::move(review)) {}

  // Fails with kUnauthorized or kForbidden, or with kUnreachable if it cannot tell.
  Result<> Admit(const serve::Request& request, Time now);

 private:
  struct Decision {
    Result<> verdict;
    Time fresh_until;
    Time usable_until;  // While the API server cannot be asked again.
  };

  Result<> Decide(const serve::Request& request) const;
  void Remember(const std::string& key, Decision decision);

  std::string node_;
  Review review_;
  std::mutex mutex_;
  std::map<std::string, Decision> decisions_;
};

}  // namespace truestatus::node
