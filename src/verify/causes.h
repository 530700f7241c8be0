#pragma once

#include <vector>

#include "model/refusal.h"
#include "verify/context.h"

namespace truestatus::verify {

inline constexpr std::string_view kKubelet = "kubelet";
inline constexpr std::string_view kAggregator = "kube-aggregator";

inline constexpr std::string_view kRestoreRemedy =
    "Restart all API servers, and then the controllers: the controller manager, the scheduler and "
    "every operator.";

// What keeps the statuses of a whole cluster from following the facts. It is a failure by itself,
// whether or not one is wrong yet.
struct Outage {
  Cause cause;
  Blame blame;
};

std::vector<Outage> FindOutages(const Context& context);

// Whether the blamed component runs in the controller manager.
bool IsControllersFault(const Finding& finding);

// Names an outage or a stale cache behind the finding, and moves the blame
// there. Returns when the passing of time alone can change that.
model::Stamp AttachCause(Finding& finding, const model::ObjectKey& unit, const Context& context);

// Whether this release's DaemonSet and StatefulSet controllers may leave the status unwritten when
// a pod is refused.
bool GivesUpOnRefusal(const Context& context);

// If so: the quota or the admission rule that refuses a workload's next pod, where one shows.
std::optional<Cause> FindCreateRefusal(const model::Meta& workload, const Context& context);

// For a report, which is passed around and so holds none of the message's free text.
std::string RefusalText(const model::Refusal& refusal);

}  // namespace truestatus::verify
