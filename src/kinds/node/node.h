#pragma once

#include <string_view>

#include "verify/inquiry.h"

namespace truestatus::kinds {

namespace rule {
inline constexpr std::string_view kNodeTaintsWrong = "node-taints-wrong";
inline constexpr std::string_view kNodeEvictionTaintMissing = "node-eviction-taint-missing";
}  // namespace rule

void CheckTaints(const model::Node& node, verify::Inquiry& inquiry);

}  // namespace truestatus::kinds
