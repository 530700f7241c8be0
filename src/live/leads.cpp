#include "live/leads.h"

#include <fmt/core.h>

#include <algorithm>

#include "verify/chain.h"

namespace truestatus::live {

void Leads::AddStatus(const model::ObjectKey& object) {
  AddListed(object);
  for (const model::Kind kind : verify::KindsFeeding(object.kind)) kinds.insert(kind);
}

void Leads::AddListed(const model::ObjectKey& object) {
  kinds.insert(object.kind);
  namespaces.insert(object.ns.str());
  objects.insert(object);
}

bool Leads::Answer(const Leads& later, model::Kind kind, const CacheEvidence& found) const {
  const bool proven = std::ranges::count(found.proofs, kind, &model::StaleCache::kind) > 0;
  const bool new_suspect = std::ranges::any_of(later.objects, [&](const model::ObjectKey& key) {
    return key.kind == kind && !objects.contains(key);
  });
  return kinds.contains(kind) && (ns().empty() || ns() == later.ns()) && (proven || !new_suspect);
}

CacheEvidence ProbeLeads(const kube::Client& client, std::span<const std::string> urls,
                         const Leads& leads, Seconds patience) {
  const auto caveat = [](const std::string& why) {
    return "A stale watch cache is not ruled out: " + why + ".";
  };
  const Result<ApiServers> servers = FindApiServers(client, urls);
  if (!servers) return {.caveat = caveat(servers.error().what)};
  std::vector<kube::Resource> resources;
  for (const model::Kind kind : leads.kinds) resources.push_back(kube::ResourceOf(kind));
  const std::vector<CacheResult> results =
      ProbeCaches(client, *servers, resources,
                  {.ns = leads.ns(),
                   .patience = patience,
                   .suspects = {leads.objects.begin(), leads.objects.end()}});
  if (!servers->complete()) return {Proofs(results), caveat(servers->Tally())};
  const auto failed = std::ranges::find(results, CacheState::kUnreachable, &CacheResult::state);
  if (failed == results.end()) return {Proofs(results)};
  return {Proofs(results), caveat(fmt::format("{} on {} could not be probed ({})", failed->resource,
                                              failed->server, failed->reason))};
}

}  // namespace truestatus::live
