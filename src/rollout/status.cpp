#include "rollout/status.h"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "base/json.h"
#include "base/text.h"
#include "decode/decoder.h"
#include "kube/read.h"
#include "live/resources.h"
#include "rollout/follow.h"

// Where kubectl would fail too, an error's `what` is kubectl's, word for word, and a hint of ours
// is in its `next_step`.
namespace truestatus::rollout {
namespace {

// It begins the API server's own refusal, which kubectl prints without "error: ".
constexpr std::string_view kFromServer = "Error from server";

// The objects of one Target.
struct Found {
  model::Kind kind;
  std::string no_rollout;  // If the kind has none, kubectl's error for each object.
  std::vector<std::string> names;
};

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

std::string Hint(std::string_view word, std::span<const std::string> candidates,
                 std::string otherwise) {
  const std::optional<std::string> nearest = Nearest(word, candidates);
  return nearest ? fmt::format("did you mean '{}'?", *nearest) : std::move(otherwise);
}

Result<kube::Resource> FindType(const kube::Client& client, const std::string& spelling) {
  Result<kube::Resource> resource = live::FindResource(client, spelling);
  if (resource) return resource;
  const ErrorCode code = resource.error().code;
  if (code != ErrorCode::kNotFound && code != ErrorCode::kUsage) return resource;
  const std::vector<std::string> usual{"deployment", "deploy", "daemonset", "statefulset", "sts"};
  const std::string type = Lowercase(Split(spelling, '.').front());
  return Fail({.code = ErrorCode::kNotFound,
               .what = fmt::format("the server doesn't have a resource type \"{}\"", type),
               .next_step = Hint(type, usual, "name a deployment, a daemonset or a statefulset")});
}

std::string KindInReply(const Json& reply, bool is_list) {
  std::string kind = StringAt(reply, {"kind"});
  if (is_list && kind.ends_with("List")) kind.resize(kind.size() - std::string_view("List").size());
  return model::KindAndGroup(kind, StringAt(reply, {"apiVersion"}));
}

// A target that has a name is left out too, if the selector does not pick it.
Result<Found> FindObjects(const kube::Client& client, const Target& target,
                          const std::string& selector) {
  const Result<kube::Resource> resource = FindType(client, target.type);
  RETURN_IF_ERROR(resource);
  const std::optional<model::Kind> kind = live::KindServedAt(*resource);
  const bool has_rollout = kind && HasRollout(*kind);
  Found found{.kind = kind.value_or(model::Kind()), .names = {target.name}};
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
    reply.error().next_step =
        Hint(key.name.view(), names.value_or(std::vector<std::string>()),
             fmt::format("it was looked for in namespace {}; -n chooses another", key.ns.view()));
  }
  return Fail(reply.error());
}

// The next target would fare no better.
bool EndsAll(const Error& error) {
  return error.code == ErrorCode::kUnreachable || error.code == ErrorCode::kUnauthorized;
}

// Our hints go first, so that the last line is the one that kubectl would end with.
void WriteErrors(std::ostream& err, std::span<const Error> errors) {
  std::vector<const Error*> stock;
  for (const Error& error : errors) {
    if (!error.cause.empty()) {
      err << Describe(error);
      continue;
    }
    if (std::ranges::any_of(stock, [&](const Error* seen) { return seen->what == error.what; })) {
      continue;
    }
    if (!error.next_step.empty()) err << "hint: " << Printable(error.next_step) << '\n';
    stock.push_back(&error);
  }
  for (const Error* error : stock) {
    // kubectl gives its prefix only to an error that stands alone.
    const bool prefixed = errors.size() == 1 && !error->what.starts_with(kFromServer);
    err << (prefixed ? "error: " : "") << Printable(error->what) << '\n';
  }
}

Result<> FollowOne(const kube::Client& client, const Found& found, const model::ObjectKey& key,
                   const Policy& policy, const Console& console) {
  if (!found.no_rollout.empty()) return Fail({.code = ErrorCode::kUsage, .what = found.no_rollout});
  const Result<model::Object> workload = ReadWorkload(client, key);
  RETURN_IF_ERROR(workload);
  return Follow(client, *workload, policy, console);
}

}  // namespace

bool FollowAll(const kube::Client& client, std::span<const Target> targets,
               const std::string& selector, const Policy& policy, const Console& console) {
  std::vector<Error> errors;
  const auto given_up = [&] { return !errors.empty() && EndsAll(errors.back()); };
  bool found_any = false;
  for (const Target& target : targets) {
    if (given_up()) break;
    const Result<Found> found = FindObjects(client, target, selector);
    if (!found) {
      errors.push_back(found.error());
      continue;
    }
    for (const std::string& name : found->names) {
      if (given_up()) break;
      found_any = true;
      const model::ObjectKey key{found->kind, model::Symbol(target.ns), model::Symbol(name)};
      const Result<> followed = FollowOne(client, *found, key, policy, console);
      if (!followed) errors.push_back(followed.error());
    }
  }
  if (!found_any && errors.empty() && !targets.empty()) {
    console.err << "No resources found in " << Printable(targets.front().ns) << " namespace.\n";
  }
  WriteErrors(console.err, errors);
  return errors.empty();
}

}  // namespace truestatus::rollout
