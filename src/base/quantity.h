#pragma once

#include <optional>
#include <string_view>

namespace truestatus {

// A resource quantity such as "1500m", "2Gi" or "1e3", in billionths and rounded, so
// that two spellings of one amount compare equal.
std::optional<double> ParseQuantity(std::string_view text);

}  // namespace truestatus
