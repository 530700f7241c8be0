#include "node/access.h"

#include <fmt/core.h>
#include <openssl/sha.h>

#include <algorithm>

#include "base/json.h"
#include "kube/secrets.h"

namespace truestatus::node {
namespace {

constexpr Seconds kGrantLasts = std::chrono::minutes(2);
constexpr Seconds kRefusalLasts{30};
// A cut-off node is when the agent is needed most, and when the kubelet turns everyone away.
constexpr Seconds kGrantOutlastsOutage = std::chrono::hours(12);
constexpr size_t kMostDecisions = 1024;

bool UsesRelayedToken(const serve::Request& request) {
  return request.path == "/evidence" && !request.relayed_token.empty();
}

const std::string& TokenOf(const serve::Request& request) {
  return UsesRelayedToken(request) ? request.relayed_token : request.bearer_token;
}

// Those of the Node that a caller needs `get` on. Any one of them will do.
std::vector<std::string> SubresourcesFor(const serve::Request& request) {
  if (request.path == "/metrics") return {"metrics"};
  if (request.path == "/evidence") return {"evidence", "pods", "proxy"};
  return {"pods", "proxy"};
}

// A digest, so that no token stays in memory.
std::string CacheKey(const serve::Request& request) {
  std::string text = SubresourcesFor(request).front();
  if (request.certificate) {
    text += DumpJson(Json::array({request.certificate->user, request.certificate->groups}));
  } else {
    text += (UsesRelayedToken(request) ? "r" : " ") + TokenOf(request);
  }
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return digest;
}

// The API server's refusal of our own request says nothing about the caller.
tl::unexpected<Error> CannotCheck(const Error& error) {
  return Fail({ErrorCode::kUnreachable, "cannot check the caller's rights with the API server",
               error.line(), error.next_step});
}

tl::unexpected<Error> Unauthorized() { return Fail({ErrorCode::kUnauthorized, "Unauthorized"}); }

// The part of a SubjectAccessReview's spec that says who asks.
Result<Json> Authenticate(const serve::Request& request, const Gatekeeper::Review& ask) {
  if (request.certificate) {
    std::vector<std::string> groups = request.certificate->groups;
    groups.emplace_back("system:authenticated");
    return Json{{"user", request.certificate->user}, {"groups", groups}};
  }
  const bool relayed = UsesRelayedToken(request);
  Json spec = {{"token", TokenOf(request)}};
  if (relayed) spec["audiences"] = Json::array({kAgentAudience});
  const Result<Json> review = ask("authentication.k8s.io/v1", "TokenReview", spec);
  if (!review) return CannotCheck(review.error());
  if (!BoolAt(*review, {"status", "authenticated"})) return Unauthorized();
  // An authenticator that knows nothing of audiences vouches for a token without naming any.
  const Json& audiences = ArrayAt(*review, {"status", "audiences"});
  if (relayed && std::count(audiences.begin(), audiences.end(), Json(kAgentAudience)) == 0) {
    return Unauthorized();
  }
  const Json& user = At(*review, {"status", "user"});
  return Json{{"user", At(user, {"username"})},
              {"uid", At(user, {"uid"})},
              {"groups", At(user, {"groups"})},
              {"extra", At(user, {"extra"})}};
}

}  // namespace

Result<> Gatekeeper::Admit(const serve::Request& request, Time now) {
  const std::string& token = TokenOf(request);
  if (!request.certificate && token.empty()) return Unauthorized();
  const std::string key = CacheKey(request);
  Time usable_until;
  {
    const std::scoped_lock lock(mutex_);
    if (const auto known = decisions_.find(key); known != decisions_.end()) {
      if (now < known->second.fresh_until) return known->second.verdict;
      usable_until = known->second.usable_until;
    }
  }

  Result<> verdict = Decide(request);
  if (verdict) {
    const Time expiry =
        request.certificate ? Time::max() : kube::TokenExpiry(token).value_or(Time::max());
    Remember(key, {verdict, std::min(now + kGrantLasts, expiry),
                   std::min(now + kGrantOutlastsOutage, expiry)});
  } else if (verdict.error().code != ErrorCode::kUnreachable) {
    Remember(key, {verdict, now + kRefusalLasts, now});
  } else if (now < usable_until) {
    verdict = {};
    Remember(key, {verdict, std::min(now + kRefusalLasts, usable_until), usable_until});
  }
  return verdict;
}

Result<> Gatekeeper::Decide(const serve::Request& request) const {
  const Result<Json> caller = Authenticate(request, review_);
  RETURN_IF_ERROR(caller);
  const std::vector<std::string> subresources = SubresourcesFor(request);
  for (const std::string& subresource : subresources) {
    Json spec = *caller;
    spec["resourceAttributes"] = {{"verb", "get"},
                                  {"version", "v1"},
                                  {"resource", "nodes"},
                                  {"subresource", subresource},
                                  {"name", node_}};
    const Result<Json> review = review_("authorization.k8s.io/v1", "SubjectAccessReview", spec);
    if (!review) return CannotCheck(review.error());
    if (BoolAt(*review, {"status", "allowed"})) return {};
  }
  return Fail({ErrorCode::kForbidden,
               fmt::format("Forbidden (user={}, verb=get, resource=nodes, subresource={})",
                           StringAt(*caller, {"user"}), subresources.front())});
}

void Gatekeeper::Remember(const std::string& key, Decision decision) {
  const std::scoped_lock lock(mutex_);
  decisions_[key] = std::move(decision);
  // A refusal is of no use for long, so a flood of bad tokens cannot push a grant out.
  if (decisions_.size() > kMostDecisions) {
    decisions_.erase(std::ranges::min_element(
        decisions_, {}, [](const auto& entry) { return entry.second.usable_until; }));
  }
}

}  // namespace truestatus::node
