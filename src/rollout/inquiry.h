#pragma once

#include <string>
#include <vector>

#include "kube/client.h"
#include "rollout/decide.h"
#include "verify/report.h"

// The questions that a watch cannot answer. Each blocks until it has an answer or is stopped.
namespace truestatus::rollout {

// `check` of the one workload. With `one_look` it does not wait out the grace.
Result<verify::Examination> ExamineWorkload(const kube::Client& client,
                                            const model::ObjectKey& workload, const Policy& policy,
                                            bool one_look, const std::stop_token& stop);

struct Inquiry {
  Proof proof;
  Time now;
  std::optional<Error> failure;
  verify::Sightings sightings;
};

// Confirms each disagreement under the workload, or sees it end.
Inquiry Inquire(const kube::Client& client, const model::ObjectKey& workload, const Policy& policy,
                const std::stop_token& stop);

struct CacheNews {
  std::vector<model::StaleCache> stale;
  std::string otherwise;  // What was found, if no cache is stale.
};

// Probes the caches through which the controller of this workload reads.
CacheNews ProbeFeeds(const kube::Client& client, const model::ObjectKey& workload,
                     const std::stop_token& stop);

}  // namespace truestatus::rollout
