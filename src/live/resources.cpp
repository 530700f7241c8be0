#include "live/resources.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "kube/read.h"
#include "model/evidence.h"

namespace truestatus::live {
namespace {

Result<Json> Discover(const kube::Client& client, const std::string& path) {
  return client.FetchJson({.path = path, .action = "find out which resources the cluster has"});
}

// The API versions in which to look, given what follows the first dot of a spelling: nothing,
// "apps" or "v1.apps". Of each group the preferred version comes first.
std::vector<std::string> VersionsToSearch(const Json& groups, std::string_view qualifier) {
  std::vector<std::string> versions;
  if (qualifier.empty() || qualifier == "v1" || qualifier == "v1.") versions.emplace_back("v1");
  for (const Json& group : ArrayAt(groups, {"groups"})) {
    const std::string name = StringAt(group, {"name"});
    const bool whole_group = qualifier.empty() || qualifier == name;
    const std::string preferred = StringAt(group, {"preferredVersion", "groupVersion"});
    if (whole_group) versions.push_back(preferred);
    for (const Json& version : ArrayAt(group, {"versions"})) {
      const std::string api_version = StringAt(version, {"groupVersion"});
      const bool named = qualifier == StringAt(version, {"version"}) + "." + name;
      if (named || (whole_group && api_version != preferred)) versions.push_back(api_version);
    }
  }
  return versions;
}

bool Has(const Json& words, std::string_view word) {
  return std::ranges::any_of(words, [&](const Json& one) { return StringAt(one, {}) == word; });
}

bool AnswersTo(const Json& resource, std::string_view word) {
  return word == StringAt(resource, {"name"}) || word == StringAt(resource, {"singularName"}) ||
         word == Lowercase(StringAt(resource, {"kind"})) ||
         Has(ArrayAt(resource, {"shortNames"}), word);
}

}  // namespace

std::vector<kube::Resource> ChainResources() {
  std::vector<kube::Resource> resources;
  for (const model::Kind kind : model::AllKinds()) {
    if (kind != model::Event::kKind) resources.push_back(kube::ResourceOf(kind));
  }
  return resources;
}

std::optional<model::Kind> KindServedAt(const kube::Resource& resource) {
  return model::KindSpelled(resource.Name());
}

Result<kube::Resource> FindResource(const kube::Client& client, std::string_view spelling) {
  if (const auto kind = model::KindSpelled(spelling)) return kube::ResourceOf(*kind);
  const std::string lower = Lowercase(spelling);
  const size_t dot = std::min(lower.find('.'), lower.size());
  const std::string word = lower.substr(0, dot);
  const std::string what = fmt::format("cannot probe '{}'", spelling);
  const Result<Json> groups = Discover(client, "/apis");
  RETURN_IF_ERROR(groups);

  std::vector<std::string> known;
  for (const std::string& version :
       VersionsToSearch(*groups, lower.substr(std::min(dot + 1, lower.size())))) {
    // An aggregated API that is down must not hide the others.
    const Json served =
        Discover(client, version == "v1" ? "/api/v1" : "/apis/" + version).value_or(Json());
    for (const Json& entry : ArrayAt(served, {"resources"})) {
      const kube::Resource resource{version, StringAt(entry, {"name"}),
                                    BoolAt(entry, {"namespaced"})};
      if (resource.plural.find('/') != std::string::npos) continue;
      known.push_back(dot == lower.size() ? resource.plural : resource.Name());
      if (word.empty() || !AnswersTo(entry, word)) continue;
      if (Has(ArrayAt(entry, {"verbs"}), "watch")) return resource;
      return Fail({ErrorCode::kUsage, what, "it cannot be watched, so it has no watch cache",
                   "see `kubectl api-resources --verbs=watch`"});
    }
  }
  return Fail(NoSuch(what, "the cluster has no such resource", lower, known,
                     "see `kubectl api-resources --verbs=watch`"));
}

Result<> RequireNamespace(const kube::Client& client, const std::string& ns) {
  if (ns.empty()) return {};
  const kube::Resource namespaces = kube::ResourceOf(model::Namespace::kKind);
  const auto found =
      kube::GetJson(client, namespaces, {.name = model::Symbol(ns)}, /*metadata_only=*/true);
  if (!found || *found) return {};
  return Fail(NoSuch(fmt::format("cannot check namespace '{}'", ns),
                     "it is not found in this cluster", ns,
                     kube::ListNames(client, namespaces).value_or(std::vector<std::string>()),
                     "see `kubectl get namespaces`, and check the --context"));
}

Error NoSuch(std::string what, std::string cause, std::string_view name,
             std::span<const std::string> names, std::string advice) {
  const std::optional<std::string> nearest = Nearest(name, names);
  return {ErrorCode::kNotFound, std::move(what), std::move(cause),
          nearest ? fmt::format("did you mean '{}'?", *nearest) : std::move(advice)};
}

}  // namespace truestatus::live
