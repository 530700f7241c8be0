#pragma once

#include <cstdint>
#include <span>

#include "status/facts.h"

// What the recounts of all kinds have in common.
namespace truestatus::status {

// Whether an owner's selector still matches a child. Redacted labels are taken to.
bool StillSelects(const model::Selector& selector, const model::Meta& child);

// Adds the pod to kReady and kAvailable, or says why not.
void CountReadiness(Share& share, Seconds min_ready, const Facts& facts);

// A ReplicaSet's and a Job's view of a pod: it counts until it ends or is being deleted.
Share ShareIfActive(const model::Pod& pod, const model::Selector& selector, Seconds min_ready,
                    const Facts& facts);

int32_t CountIn(std::span<const Share> shares, Counter counter);

// When the next pod becomes available. No event marks that moment.
model::Stamp NextAvailable(std::span<const Share> shares);

// Sums of counters that a hostile input may have made huge.
int32_t Saturated(int64_t sum);

}  // namespace truestatus::status
