#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/progress.h"
#include "base/time.h"
#include "kube/resource.h"
#include "live/servers.h"
#include "model/evidence.h"

namespace truestatus::live {

enum class CacheState : uint8_t {
  kNotObserved,  // No object differed. A dead feed of a quiet resource looks the same.
  kStale,
  kUnreachable,  // It could not be probed: no answer, or a refusal.
};

std::string_view Name(CacheState state);

// What was learnt of one server's cache of one resource.
struct CacheResult {
  std::string server;
  std::string resource;
  CacheState state = CacheState::kUnreachable;
  size_t objects = 0;  // How many the cache holds.
  // Set where no list could be had from etcd or from another server: how many of the objects
  // were then compared with etcd one by one.
  std::optional<size_t> sampled;
  std::string reason;                      // If unreachable: "forbidden", "not-served" or "failed".
  std::string detail;                      // If unreachable: the error.
  std::optional<model::StaleCache> proof;  // If stale.
};

struct ProbeOptions {
  std::string ns;        // Empty for all namespaces.
  Seconds patience{10};  // A cache that is behind for this long is stale.
  Progress progress = NoProgress;
  // Compared with etcd one by one, whatever the lists say of them.
  std::vector<model::ObjectKey> suspects;
};

// Compares watch caches with etcd. It reads only metadata, sends one request at a time, and does
// not wait unless a cache is behind. The results are by server, then by resource. If `client`
// is stopped, what is not yet proven is unreachable.
std::vector<CacheResult> ProbeCaches(const kube::Client& client, const ApiServers& servers,
                                     std::span<const kube::Resource> resources,
                                     const ProbeOptions& options = {});

// Takes out the resources of optional kinds that are refused, and returns their names.
std::vector<std::string> DropOptional(std::vector<CacheResult>& results);

std::vector<model::StaleCache> Proofs(std::span<const CacheResult> results);

}  // namespace truestatus::live
