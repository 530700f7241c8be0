#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "kube/client.h"
#include "model/pod.h"

// The kubelet's /metrics/probes. It counts attempts, so only two samples can say how probes go now.
namespace truestatus::kube {

enum class ProbeType : uint8_t { kReadiness, kLiveness, kStartup };

// The UID by which the kubelet knows a pod: for a mirror, that of its static pod.
std::string KubeletUid(const model::Pod& pod);

struct ProbeKey {
  std::string pod_uid;  // Its KubeletUid.
  std::string container;
  ProbeType type = ProbeType::kReadiness;

  auto operator<=>(const ProbeKey&) const = default;
};

struct ProbeCounts {
  int64_t successful = 0;
  int64_t failed = 0;
  int64_t unknown = 0;

  bool operator==(const ProbeCounts&) const = default;
};

struct ProbeSample {
  std::map<ProbeKey, ProbeCounts> counts;
  double process_start = 0;  // It changes when the kubelet restarts; 0 if it is not given.
};

// Lines that it does not know are skipped.
ProbeSample ParseProbeSample(std::string_view metrics);

// Through the API server, which needs `get` on nodes/proxy.
Result<ProbeSample> SampleProbes(const Client& api_server, std::string_view node);
// From a client made by Client::For, which needs `get` on nodes/metrics.
Result<ProbeSample> SampleOwnProbes(const Client& kubelet);

struct ProbeThresholds {
  int64_t success = 1;
  int64_t failure = 3;
};

struct ProbeVerdict {
  // kTrue for only successes, enough of them; kFalse likewise for failures; else kUnknown.
  model::Truth passing = model::Truth::kUnknown;
  ProbeCounts between;     // The attempts between the samples.
  bool restarted = false;  // The counters began again, so the samples cannot be compared.
};

ProbeVerdict JudgeProbe(const ProbeSample& earlier, const ProbeSample& later, const ProbeKey& key,
                        ProbeThresholds thresholds = {});

}  // namespace truestatus::kube
