#pragma once

#include <cstddef>
#include <functional>

#include "base/error.h"

namespace truestatus::live {

// Calls `work` for 0 to count - 1, on at most `width` threads at once. After a failure it starts
// no more, and returns that failure.
Result<> InParallel(size_t count, size_t width, const std::function<Result<>(size_t)>& work);

}  // namespace truestatus::live
