#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/error.h"

namespace truestatus::fleet {

using Work = std::function<std::string()>;

// Does each work in a forked process with no standard input, at most `width` at once, and returns
// what each returned. Threads would not do: the registry of kinds, and where a cluster serves each,
// are one to a process.
//
// `prepare` gives the work for 0 to count - 1, in turn and in this process, which must have no
// other thread. `on_wait` is told now and then how many have ended. None outlives this process.
std::vector<Result<std::string>> InProcesses(size_t count, size_t width,
                                             const std::function<Result<Work>(size_t)>& prepare,
                                             const std::function<void(size_t)>& on_wait);

}  // namespace truestatus::fleet
