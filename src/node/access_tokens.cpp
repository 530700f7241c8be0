#include "node/access_tokens.h"

#include <fmt/core.h>

#include "base/json.h"
#include "kube/failure.h"
#include "kube/resource.h"
#include "kube/secrets.h"
#include "serve/http.h"

namespace truestatus::node {
namespace {

constexpr Seconds kEvidenceTokenLasts{600};  // The least that the API allows.

}  // namespace

Result<std::string> EvidenceTokens::HeaderFor(const std::string& ns, const std::string& account) {
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  const auto [entry, is_new] = issued_.try_emplace({ns, account});
  if (is_new || now >= entry->second.renew_at) {
    entry->second = {Request(ns, account), now + kEvidenceTokenLasts / 2};
  }
  return entry->second.header;
}

Result<std::string> EvidenceTokens::Request(const std::string& ns,
                                            const std::string& account) const {
  const Json wanted = {{"apiVersion", "authentication.k8s.io/v1"},
                       {"kind", "TokenRequest"},
                       {"spec",
                        {{"audiences", Json::array({kAgentAudience})},
                         {"expirationSeconds", kEvidenceTokenLasts.count()}}}};
  const kube::Request request{
      .method = "POST",
      .path = kube::Resource{"v1", "serviceaccounts"}.Path(ns, account, "token"),
      .body = DumpJson(wanted),
      .action = fmt::format("get a token of serviceaccount/{} in namespace {}", account, ns),
      .timeout = Seconds{10}};
  const Result<std::string> reply = api_server_.Fetch(request);
  RETURN_IF_ERROR(reply);
  const std::string token = StringAt(ParseJson(*reply).value_or(Json()), {"status", "token"});
  if (token.empty() || !kube::FitsInHeader(token)) {
    return Fail(kube::StrangeReply(api_server_.config(), request, "it holds no token"));
  }
  return fmt::format("{}: {}", serve::kRelayedTokenHeader, token);
}

}  // namespace truestatus::node
