#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/cluster.h"

// The status chain: facts and a time go in, and the status that they justify comes out.
namespace truestatus::status {

enum class View : uint8_t {
  kReported,   // Takes the hop below at its word, as the controller does.
  kCorrected,  // Takes the hop below as we derive it.
};

class Derivations;

struct Facts {
  const model::Cluster& cluster;
  Time now;
  View view = View::kReported;
  std::optional<int> minor;  // The 34 in 1.34. Where it is not known, today's rules apply.
  // When the Leases were read. None of them has run out since, nor at all if this is unset.
  model::Stamp leases_read;
  // In a dump: a Lease with a higher resourceVersion was written after one that is alive, so it is
  // alive too, whatever its holder's clock says.
  uint64_t alive_after_version = UINT64_MAX;
  Derivations* derivations = nullptr;

  // Whether the input has that kind there, in full or in part.
  bool Lists(model::Kind kind, const model::Symbol& ns) const {
    return cluster.coverage.Of(kind, ns.view()) != model::Extent::kAbsent;
  }
  // And not, as far as we know, by a selector.
  bool ListsAll(model::Kind kind, const model::Symbol& ns) const {
    return Lists(kind, ns) && !cluster.coverage.IsNarrowed(kind);
  }
  // Whether that list is proven, and not just assumed.
  bool Proves(model::Kind kind, const model::Symbol& ns) const {
    return cluster.coverage.Of(kind, ns.view()) == model::Extent::kProven;
  }
};

// The counters that one pod can add to.
enum Counter : uint8_t {
  kTotal = 1U << 0U,  // replicas, currentNumberScheduled, active, or an endpoint of any kind
  kLabeled = 1U << 1U,
  kReady = 1U << 2U,  // For a budget: healthy.
  kAvailable = 1U << 3U,
  kUpdated = 1U << 4U,
  kCurrent = 1U << 5U,
  kTerminating = 1U << 6U,
  kMisscheduled = 1U << 7U,
};

// Why a pod does not count in full.
enum class Shortfall : uint8_t {
  kNone,
  kEnded,
  kTerminating,
  kNotReady,
  kNotYetAvailable,
  kNotSelected,   // Its owner's selector no longer matches it.
  kForeignName,   // It is not named as a StatefulSet's member.
  kShadowed,      // An older pod of the DaemonSet stands for its node.
  kMisscheduled,  // The DaemonSet should not run on its node.
  kNodeGone,
  kDisrupted,  // Its eviction was granted.
  kNoAddress,
  kNoPort,  // It has none of the Service's named ports.
};

// How one pod was counted.
struct Share {
  const model::Pod* pod = nullptr;
  uint8_t counters = 0;
  Shortfall shortfall = Shortfall::kNone;
  model::Stamp available_at;  // If it is ready, and minReadySeconds applies.

  bool in(Counter counter) const { return (counters & counter) != 0; }
};

template <typename Status>
struct Recount {
  Status status;
  std::vector<Share> pods;
  model::Stamp changes_at;  // Unset if only an API event can change `status`.
};

}  // namespace truestatus::status
