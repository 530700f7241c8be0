#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "model/cluster.h"

namespace truestatus::explain {

// The message of the newest warning about `object` that has one of `reasons`, contains `needle`
// and is no older than `since`. Empty if there is none.
std::string LatestWarning(const model::Cluster& cluster, const model::Meta& object,
                          std::initializer_list<std::string_view> reasons,
                          std::string_view needle = "", model::Stamp since = {});

// What to add where a reason is vague for want of Events. Empty if they were read.
std::string EventsUnread(const model::Cluster& cluster, const model::Symbol& ns);

// "2h47m". A time that is ahead of `now`, as a node's clock may be, is "0s".
std::string AgeOf(model::Stamp stamp, Time now);

}  // namespace truestatus::explain
