#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace truestatus {

// An amount of a resource in billionths, which is the API's own precision, so sums are exact.
using Quantity = __int128;
inline constexpr Quantity kWhole = 1'000'000'000;

// From "1500m", "2Gi" or "1e3". As in the API, what is finer is rounded up.
std::optional<Quantity> ParseQuantity(std::string_view text);

// With the largest suffix that leaves a whole number. `bytes` allows Ki, Mi and so on.
std::string FormatQuantity(Quantity amount, bool bytes);

}  // namespace truestatus
