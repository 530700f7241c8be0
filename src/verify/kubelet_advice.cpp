#include "verify/kubelet_advice.h"

#include "status/pod.h"

namespace truestatus::verify {

std::string RestartKubeletCaveat(const model::Cluster& cluster, const model::Symbol& node) {
  constexpr int kFirstMinorToSkipStartupProbes = 35;
  const std::optional<int> minor = status::KubeletMinor(node, cluster);
  if (minor && *minor < kFirstMinorToSkipStartupProbes) return "";
  return " Before a restart, let its pods pass their startup probes: from 1.35 a restarted kubelet "
         "skips them for good (kubernetes#142305).";
}

}  // namespace truestatus::verify
