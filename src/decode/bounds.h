#pragma once

#include <cstddef>

// docs/dumps.md states these.
namespace truestatus::decode {

inline constexpr size_t kMebibyte = size_t{1} << 20U;

// etcd takes 1.5 MiB by default, which kubectl's indentation makes up to ten times as large.
inline constexpr size_t kLargestObject = 32 * kMebibyte;
inline constexpr size_t kDeepestNesting = 256;
// How much text the anchors and aliases of one stretch of YAML may copy.
inline constexpr size_t kAliasAllowance = 32 * kMebibyte;

}  // namespace truestatus::decode
