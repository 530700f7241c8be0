#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/meta.h"

// What has no status to judge, but explains or contradicts one.
namespace truestatus::model {

// When it last happened is in meta.touched.
struct Event {
  static constexpr KindInfo kInfo{.name = "Event",
                                  .api_version = "v1",
                                  .plural = "events",
                                  .short_name = "ev",
                                  .former_group = "events.k8s.io",
                                  .judged = false};
  static constexpr Kind kKind{kInfo};

  Meta meta;
  Symbol about_uid;
  bool warning = false;
  Symbol reason;
  Symbol message;

  Named named() const { return {{}, about_uid.view()}; }
};

enum class Staleness : uint8_t {
  kFrozen,
  kLagging,
  kHole,
  kAhead,  // It holds writes that etcd does not, as after a restore from a backup.
};
inline constexpr std::array<std::string_view, 4> kStalenessNames{"frozen", "lagging", "hole",
                                                                 "ahead"};

// Proof that one API server's watch cache of one resource is not what etcd holds.
struct StaleCache {
  std::string server;    // "10.77.0.2:6443"
  std::string resource;  // "deployments.apps", "pods"
  Staleness staleness = Staleness::kFrozen;
  std::string witness;         // "namespace/name". Empty if the versions are the whole cache's.
  std::string true_version;    // Empty if the witness is gone from etcd.
  std::string cached_version;  // Empty if the cache lacks it.
  Seconds least_lag{0};
  std::optional<Kind> kind;          // If the resource is one of the status chain.
  std::vector<ObjectKey> differing;  // With `kind`: the objects that the cache has wrong.
};

// The first that is ahead of etcd, or null.
inline const StaleCache* FindAhead(std::span<const StaleCache> caches) {
  const auto found = std::ranges::find(caches, Staleness::kAhead, &StaleCache::staleness);
  return found == caches.end() ? nullptr : &*found;
}

inline std::string_view Name(Staleness staleness) {
  return kStalenessNames[static_cast<size_t>(staleness)];
}

}  // namespace truestatus::model
