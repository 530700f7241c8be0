#pragma once

#include <functional>
#include <string_view>

namespace truestatus {

// Told what long work is doing, as often as it likes. The receiver decides what to show.
using Progress = std::function<void(std::string_view activity)>;

inline void NoProgress(std::string_view /*activity*/) {}

}  // namespace truestatus
