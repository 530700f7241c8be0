#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "live/probe.h"

// From a disagreement to the stale cache that causes it.
namespace truestatus::live {

// Some rules allow their controller more than the grace: an autoscaler's is the slowest.
inline constexpr Seconds kLongestAllowance{35};

struct CacheEvidence {
  std::vector<model::StaleCache> proofs;
  std::string caveat;  // If some cache could not be probed: which, and why.
};

// The caches that could explain what has been seen.
struct Leads {
  std::set<model::Kind> kinds;
  std::set<std::string> namespaces;
  std::set<model::ObjectKey> objects;

  // That the status of `object` is not right.
  void AddStatus(const model::ObjectKey& object);
  // That a cache may have `object` itself wrong.
  void AddListed(const model::ObjectKey& object);
  // The one namespace to probe; empty for all.
  std::string ns() const { return namespaces.size() == 1 ? *namespaces.begin() : ""; }
  // Whether the probe of these leads, which found that, leaves `later` nothing to ask of the kind.
  bool Answer(const Leads& later, model::Kind kind, const CacheEvidence& found) const;
};

// On the servers that `urls` name, or else on all of the cluster's.
CacheEvidence ProbeLeads(const kube::Client& client, std::span<const std::string> urls,
                         const Leads& leads, Seconds patience);

}  // namespace truestatus::live
