#include "live/restore.h"

#include <fmt/core.h>

#include <algorithm>

#include "live/cache_view.h"
#include "live/first_look.h"
#include "live/mirror_compare.h"
#include "live/servers.h"

namespace truestatus::live {
namespace {

std::string FrontDoorOf(const kube::Client& client) {
  return AddressIn(client.config().server.url).value_or("the kubeconfig's address");
}

}  // namespace

std::optional<model::StaleCache> FindRestore(const kube::Client& client, model::Kind kind,
                                             const std::string& ns) {
  const ApiServer server{FrontDoorOf(client), client};
  CacheView view(server, kube::ResourceOf(kind), ns);
  return view.AheadOfEtcd(view.CacheVersion().value_or(0));
}

// Only the cache of a resource that was written after the backup is ahead. Leases always were,
// but may have an etcd of their own.
std::vector<model::StaleCache> FindRestore(const Reader& reader, const verify::Scope& scope) {
  const model::Kind busiest = std::ranges::max(model::AllKinds(), {}, [&](model::Kind kind) {
    return kind == model::Lease::kKind ? 0 : reader.FirstListedAt(kind);
  });
  std::optional<model::StaleCache> proof =
      FindRestore(reader.client(), busiest, *NamespacesOf(scope).begin());
  if (!proof && reader.FirstListedAt(model::Lease::kKind) != 0) {
    proof =
        FindRestore(reader.client(), model::Lease::kKind, std::string(model::kNodeLeaseNamespace));
  }
  if (!proof) return {};
  return {*std::move(proof)};
}

std::optional<model::StaleCache> FindUndoneWrite(const kube::Client& client,
                                                 const model::ObjectKey& key, uint64_t brought) {
  const Result<Version> stored = ReadVersion(client, key);
  if (!stored) return std::nullopt;
  // It may have been created after the backup, or have been deleted just now.
  if (!*stored) return FindRestore(client, key.kind, key.ns.str());
  if (**stored >= brought) return std::nullopt;
  return model::StaleCache{.server = FrontDoorOf(client),
                           .resource = kube::ResourceOf(key.kind).Name(),
                           .staleness = model::Staleness::kAhead,
                           .witness = fmt::format("{}/{}", key.ns.view(), key.name.view()),
                           .true_version = std::to_string(**stored),
                           .cached_version = std::to_string(brought),
                           .kind = key.kind,
                           .differing = {key}};
}

}  // namespace truestatus::live
