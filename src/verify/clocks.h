#pragma once

#include <cstdint>

#include "model/cluster.h"
#include "verify/judge.h"

// What a dump shows of its own time. Each node writes times by its own clock, so one node's word
// is never held against another.
namespace truestatus::verify {

struct LeaseReading {
  model::Stamp time;  // The Leases were read no earlier than this.
  // A Lease with a higher resourceVersion was renewed about then, whatever time it gives.
  uint64_t alive_after_version = UINT64_MAX;
};

LeaseReading WhenLeasesWereRead(const model::Cluster& cluster, const Options& options);

// Cluster::newest_event, less the lead of a clock that the Leases show to be fast.
model::Stamp NewestEvent(const model::Cluster& cluster);

}  // namespace truestatus::verify
