#pragma once

#include <optional>

#include "kube/connection.h"

namespace truestatus::kube {

// The least time to wait before trying a request again, after `tries` tries. Empty to give up.
std::optional<Duration> RetryDelay(const Request& request, const Outcome& outcome, int tries);

}  // namespace truestatus::kube
