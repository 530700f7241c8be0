#pragma once

#include "verify/circumstances.h"

namespace truestatus::verify {

inline constexpr std::string_view kKubelet = "kubelet";

// Whether the blamed component runs in the controller manager.
bool IsControllersFault(const Finding& finding);

// Names a stopped controller manager or a stale cache behind the finding, and moves the blame
// there. Returns when the passing of time alone can change that.
model::Stamp AttachCause(Finding& finding, const model::ObjectKey& unit,
                         const Circumstances& circumstances);

// Whether this release's DaemonSet and StatefulSet controllers may leave the status unwritten when
// a pod is refused.
bool GivesUpOnRefusal(const Circumstances& circumstances);

// If so: the quota or the admission rule that refuses a workload's next pod, where one shows.
std::optional<Cause> FindCreateRefusal(const model::Meta& workload,
                                       const Circumstances& circumstances);

std::string DescribeStopped(const model::Lease& controller_manager, Time now);

}  // namespace truestatus::verify
