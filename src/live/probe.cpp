#include "live/probe.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <deque>

#include "live/resource_probe.h"

namespace truestatus::live {
namespace {

// Shared among the resources.
constexpr Duration kSamplingTime{6000};
constexpr Duration kFollowPause{500};

}  // namespace

std::string_view Name(CacheState state) {
  constexpr std::array<std::string_view, 3> kNames{"not-observed", "stale", "unreachable"};
  return kNames[static_cast<size_t>(state)];
}

std::vector<CacheResult> ProbeCaches(const kube::Client& client, const ApiServers& servers,
                                     std::span<const kube::Resource> resources,
                                     const ProbeOptions& options) {
  std::unordered_map<std::string, Error> silent;
  std::deque<ResourceProbe> probes;
  Duration sampling_left = kSamplingTime;
  for (const kube::Resource& resource : resources) {
    options.progress(fmt::format("comparing the caches of {}", resource.Name()));
    const Instant start = client.clock().Now();
    // Half of what is left, since most resources are small and need none of their share.
    const bool last = probes.size() + 1 == resources.size();
    probes.emplace_back(client.clock(), servers, resource, options, silent)
        .Compare(sampling_left / (last ? 1 : 2));
    sampling_left -= std::min(sampling_left, client.clock().Since(start));
  }

  while (std::ranges::count_if(probes, [](ResourceProbe& probe) { return probe.Follow(); }) > 0) {
    options.progress("a cache is behind etcd; waiting to see whether it catches up");
    if (!client.Sleep(kFollowPause)) break;
  }

  std::vector<CacheResult> results;
  for (size_t server = 0; server < servers.all.size(); ++server) {
    for (const ResourceProbe& probe : probes) results.push_back(probe.ResultFor(server));
  }
  return results;
}

std::vector<model::StaleCache> Proofs(std::span<const CacheResult> results) {
  std::vector<model::StaleCache> proofs;
  for (const CacheResult& result : results) {
    if (result.proof) proofs.push_back(*result.proof);
  }
  return proofs;
}

}  // namespace truestatus::live
