#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/meta.h"
#include "model/pod.h"

// What has no status to judge, but explains or contradicts one.
namespace truestatus::model {

struct ResourceQuota {
  static constexpr Kind kKind = Kind::kResourceQuota;

  Meta meta;
  std::vector<Symbol> exhausted;  // The resources whose `used` has reached `hard`.
};

// When it last happened is in meta.touched.
struct Event {
  static constexpr Kind kKind = Kind::kEvent;

  Meta meta;
  Symbol about_uid;
  bool warning = false;
  Symbol reason;
  Symbol message;
};

// One container, as its node sees it.
struct ContainerWitness {
  Symbol name;
  std::optional<ContainerState> state;  // Empty unless the runtime was asked.
  Truth ready = Truth::kUnknown;        // kUnknown where no probe result settles it.
  Stamp since;                          // No later than this did it become so.
};

// A node's own word on one of its pods.
struct PodWitness {
  ObjectKey pod;
  Symbol uid;          // For a static pod, its own or its mirror's.
  std::string source;  // As a finding names it: "the container runtime on node-1".
  std::vector<ContainerWitness> containers;
};

enum class Staleness : uint8_t { kFrozen, kLagging, kHole };

// Proof that one API server's watch cache of one resource is behind etcd.
struct StaleCache {
  std::string server;    // "10.77.0.2:6443"
  std::string resource;  // "deployments.apps", "pods"
  Staleness staleness = Staleness::kFrozen;
  std::string witness;         // "namespace/name"
  std::string true_version;    // Empty if the witness is gone from etcd.
  std::string cached_version;  // Empty if the cache lacks it.
  Seconds least_lag{0};
  std::optional<Kind> kind;          // If the resource is one of the status chain.
  std::vector<ObjectKey> differing;  // With `kind`: the objects that the cache has wrong.
};

inline std::string_view Name(Staleness staleness) {
  constexpr std::array<std::string_view, 3> kNames{"frozen", "lagging", "hole"};
  return kNames[static_cast<size_t>(staleness)];
}

}  // namespace truestatus::model
