#include "monitor/freshness.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace truestatus::monitor {

std::vector<std::string> Freshness::Server::StaleResources() const {
  std::vector<std::string> stale;
  for (const auto& [resource, result] : caches) {
    if (result.proof) stale.push_back(resource);
  }
  return stale;
}

void Freshness::SetServers(const live::ApiServers& servers) {
  Servers known = std::exchange(servers_, {});
  for (const live::ApiServer& server : servers.all) {
    Server& entry = servers_[server.address] = std::move(known[server.address]);
    entry.reachable = server.client.has_value();
    if (!entry.reachable) entry.caches.clear();
  }
}

void Freshness::SetReachable(std::string_view address, bool reachable) {
  const auto server = servers_.find(address);
  if (server != servers_.end()) server->second.reachable = reachable;
}

void Freshness::Record(std::span<const live::CacheResult> results) {
  for (const live::CacheResult& result : results) {
    const auto server = servers_.find(result.server);
    if (server == servers_.end()) continue;
    live::CacheResult& known = server->second.caches[result.resource];
    // A probe that failed disproves nothing.
    if (!known.proof || result.state != live::CacheState::kUnreachable) known = result;
  }
}

void Freshness::Retract(const model::StaleCache& proof) {
  const auto server = servers_.find(proof.server);
  if (server == servers_.end()) return;
  const auto cache = server->second.caches.find(proof.resource);
  if (cache == server->second.caches.end()) return;
  live::CacheResult& result = cache->second;
  if (!result.proof || result.proof->witness != proof.witness) return;
  result.proof.reset();
  result.state = live::CacheState::kNotObserved;
}

Freshness::Answer Freshness::Ask(std::string_view address) const {
  const auto asked = servers_.find(address);
  if (asked == servers_.end() || asked->second.caches.empty()) {
    return {true, "unknown: that server has not been probed"};
  }
  const std::vector<std::string> stale = asked->second.StaleResources();
  if (stale.empty()) return {true, "ok: no stale cache was observed"};
  const bool has_stand_in = std::ranges::any_of(servers_, [](const auto& entry) {
    return entry.second.reachable && entry.second.StaleResources().empty();
  });
  if (has_stand_in) return {false, "stale: " + Join(stale, ", ")};
  return {true, "kept: no other server is better, though these are stale: " + Join(stale, ", ")};
}

std::vector<model::StaleCache> Freshness::Proofs() const {
  std::vector<model::StaleCache> proofs;
  for (const auto& [address, server] : servers_) {
    for (const auto& [resource, result] : server.caches) {
      if (result.proof) proofs.push_back(*result.proof);
    }
  }
  return proofs;
}

}  // namespace truestatus::monitor
