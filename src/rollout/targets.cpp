#include "rollout/targets.h"

#include <fmt/core.h>

#include "base/json.h"
#include "base/text.h"
#include "decode/decoder.h"
#include "kinds/deployment/deployment.h"
#include "kube/read.h"
#include "live/resources.h"
#include "rollout/assess.h"

namespace truestatus::rollout {
namespace {

constexpr std::string_view kFromServer = "Error from server";

// The body of a GET.
Result<std::string> Ask(const kube::Client& client, const kube::Request& request) {
  Result<kube::Response> response = client.Exchange(request);
  RETURN_IF_ERROR(response);
  if (response->ok()) return std::move(response->body);
  Error error = client.Refusal(request, *response);
  const Json status = ParseJson(response->body).value_or(Json());
  if (error.code == ErrorCode::kUnauthorized || StringAt(status, {"kind"}) != "Status") {
    return Fail(std::move(error));
  }
  const std::string reason = StringAt(status, {"reason"});
  error.what = fmt::format("{}{}: {}", kFromServer, reason.empty() ? "" : " (" + reason + ")",
                           StringAt(status, {"message"}));
  error.cause.clear();
  return Fail(std::move(error));
}

std::string NearestHint(std::string_view word, std::span<const std::string> candidates) {
  const std::optional<std::string> nearest = Nearest(word, candidates);
  return nearest ? fmt::format("did you mean '{}'?", *nearest) : "";
}

Result<kube::Resource> FindType(const kube::Client& client, const std::string& spelling) {
  Result<kube::Resource> resource = live::FindResource(client, spelling);
  if (resource) return resource;
  const ErrorCode code = resource.error().code;
  if (code != ErrorCode::kNotFound && code != ErrorCode::kUsage) return resource;
  const std::vector<std::string> usual{"deployment", "deploy", "daemonset", "statefulset", "sts"};
  const std::string type = Lowercase(Split(spelling, '.').front());
  const std::string hint = NearestHint(type, usual);
  return Fail(
      {.code = ErrorCode::kNotFound,
       .what = fmt::format("the server doesn't have a resource type \"{}\"", type),
       .next_step = hint.empty() ? "name a deployment, a daemonset or a statefulset" : hint});
}

std::string KindInReply(const Json& reply, bool is_list) {
  std::string kind = StringAt(reply, {"kind"});
  if (is_list && kind.ends_with("List")) kind.resize(kind.size() - std::string_view("List").size());
  return model::KindAndGroup(kind, StringAt(reply, {"apiVersion"}));
}

}  // namespace

Result<Found> FindObjects(const kube::Client& client, const Target& target,
                          const std::string& selector) {
  const Result<kube::Resource> resource = FindType(client, target.type);
  RETURN_IF_ERROR(resource);
  const std::optional<model::Kind> kind = live::KindServedAt(*resource);
  const bool has_rollout = kind && HasRollout(*kind);
  Found found{.kind = kind.value_or(kinds::Deployment::kKind), .names = {target.name}};
  if (has_rollout && !target.name.empty() && selector.empty()) return found;

  const bool is_list = target.name.empty();
  const std::string ns = resource->namespaced ? target.ns : "";
  kube::Request request{.path = resource->Path(ns, target.name)};
  if (is_list) request.query = {{"labelSelector", selector}, {"limit", "1"}};
  const Result<std::string> reply = Ask(client, request);
  RETURN_IF_ERROR(reply);
  if (!has_rollout) {
    found.no_rollout = "no status viewer has been implemented for " +
                       KindInReply(ParseJson(*reply).value_or(Json()), is_list);
  }
  if (!is_list && selector.empty()) return found;
  auto names = kube::ListNames(client, *resource, {.ns = ns, .label_selector = selector});
  RETURN_IF_ERROR(names);
  found.names = *std::move(names);
  if (!is_list) std::erase_if(found.names, [&](const auto& name) { return name != target.name; });
  return found;
}

Result<model::Object> ReadWorkload(const kube::Client& client, const model::ObjectKey& key) {
  Result<std::string> reply =
      Ask(client, {.path = kube::PathOf(key), .action = "get " + key.str()});
  if (reply) return decode::Decoder().Object(*reply, key.kind);
  if (reply.error().code == ErrorCode::kNotFound) {
    const auto names = kube::ListNames(client, kube::ResourceOf(key.kind), {.ns = key.ns.str()});
    const std::string hint = names ? NearestHint(key.name.view(), *names) : "";
    reply.error().next_step =
        hint.empty()
            ? fmt::format("it was looked for in namespace {}; -n chooses another", key.ns.view())
            : hint;
  }
  return Fail(reply.error());
}

bool IsFromServer(const Error& error) { return error.what.starts_with(kFromServer); }

}  // namespace truestatus::rollout
