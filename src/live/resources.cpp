#include "live/resources.h"

#include <fmt/core.h>

#include "base/text.h"
#include "kube/read.h"
#include "live/discovery.h"
#include "model/evidence.h"

namespace truestatus::live {

std::vector<kube::Resource> ChainResources() {
  std::vector<kube::Resource> resources;
  for (const model::Kind kind : model::AllKinds()) {
    if (kind != model::Event::kKind && !kind->custom) resources.push_back(kube::ResourceOf(kind));
  }
  return resources;
}

std::optional<model::Kind> KindServedAt(const kube::Resource& resource) {
  const std::vector<model::Kind> kinds = model::KindsSpelled(resource.Name());
  return kinds.empty() ? std::nullopt : std::optional(kinds.front());
}

Result<kube::Resource> FindResource(const kube::Client& client, std::string_view spelling) {
  if (const auto kind = model::KindSpelled(spelling)) return kube::ResourceOf(*kind);
  Result<Discovery::Entry> entry = Discovery(client).Find(spelling);
  const std::string what = fmt::format("cannot probe '{}'", spelling);
  if (!entry && entry.error().code == ErrorCode::kNotFound) entry.error().what = what;
  RETURN_IF_ERROR(entry);
  if (entry->watchable) return entry->resource;
  return Fail({ErrorCode::kUsage, what, "it cannot be watched, so it has no watch cache",
               "see `kubectl api-resources --verbs=watch`"});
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
