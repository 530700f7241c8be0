#include "live/probe.h"

#include <array>

namespace truestatus::live {

std::string_view Name(CacheState state) {
  constexpr std::array<std::string_view, 3> kNames{"not-observed", "stale", "unreachable"};
  return kNames[static_cast<size_t>(state)];
}

std::vector<model::StaleCache> Proofs(std::span<const CacheResult> results) {
  std::vector<model::StaleCache> proofs;
  for (const CacheResult& result : results) {
    if (result.proof) proofs.push_back(*result.proof);
  }
  return proofs;
}

}  // namespace truestatus::live
