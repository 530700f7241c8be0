#include "kube/probes.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "base/text.h"
#include "kube/failure.h"
#include "kube/resource.h"
#include "model/node.h"

namespace truestatus::kube {
namespace {

// The number that follows a series' name and labels. Go writes large ones as "1.2e+06".
std::optional<double> SampleValue(std::string_view text) {
  constexpr double kLargestExact = 9e15;
  text = Trim(text);
  double value = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value);
  if (parsed.ec != std::errc() || !(value >= 0 && value < kLargestExact)) return std::nullopt;
  return value;
}

// Every label of this metric is a Kubernetes name or a fixed word, so none has a comma or an
// escape.
std::string_view LabelValue(std::string_view labels, std::string_view name) {
  for (const std::string_view label : Split(labels, ',')) {
    if (label.size() >= name.size() + 3 && label.starts_with(name) &&
        label.substr(name.size(), 2) == "=\"" && label.ends_with('"')) {
      return label.substr(name.size() + 2, label.size() - name.size() - 3);
    }
  }
  return "";
}

std::optional<ProbeType> ProbeTypeNamed(std::string_view name) {
  if (name == "Readiness") return ProbeType::kReadiness;
  if (name == "Liveness") return ProbeType::kLiveness;
  if (name == "Startup") return ProbeType::kStartup;
  return std::nullopt;
}

// `series` follows the opening brace.
void AddProbeSeries(std::string_view series, ProbeSample& sample) {
  const size_t brace = series.rfind('}');
  if (brace == std::string_view::npos) return;
  const std::string_view labels = series.substr(0, brace);
  const std::optional<double> value = SampleValue(series.substr(brace + 1));
  const std::optional<ProbeType> type = ProbeTypeNamed(LabelValue(labels, "probe_type"));
  if (!value || !type) return;
  ProbeCounts& counts = sample.counts[{std::string(LabelValue(labels, "pod_uid")),
                                       std::string(LabelValue(labels, "container")), *type}];
  const std::string_view result = LabelValue(labels, "result");
  const auto count = static_cast<int64_t>(*value);
  if (result == "successful") {
    counts.successful = count;
  } else if (result == "failed") {
    counts.failed = count;
  } else {
    counts.unknown = count;
  }
}

ProbeCounts CountsIn(const ProbeSample& sample, const ProbeKey& key) {
  const auto found = sample.counts.find(key);
  return found == sample.counts.end() ? ProbeCounts{} : found->second;
}

Result<ProbeSample> FetchProbes(const Client& client, std::string path, std::string action) {
  // Behind the API server, a kubelet that is cut off would hold the request for half a minute.
  constexpr Seconds kPatience{10};
  constexpr size_t kLargestPage = size_t{16} << 20;  // A full node's is about 0.4 MiB.
  const Request request{.path = std::move(path),
                        .accept = "text/plain, */*",
                        .action = std::move(action),
                        .timeout = 3 * kPatience,
                        .idle_timeout = kPatience,
                        .retry = false};
  std::string page;
  RETURN_IF_ERROR(client.Stream(request, [&](std::string_view bytes) -> Result<> {
    page += bytes;
    if (page.size() <= kLargestPage) return {};
    return Fail(StrangeReply(client.config(), request, "it is larger than 16 MiB"));
  }));
  return ParseProbeSample(page);
}

}  // namespace

std::string KubeletUid(const model::Pod& pod) {
  const std::string_view mirrored = pod.meta.annotations[model::annotation::kConfigMirror];
  return std::string(mirrored.empty() ? pod.meta.uid.view() : mirrored);
}

ProbeSample ParseProbeSample(std::string_view metrics) {
  constexpr std::string_view kCounter = "prober_probe_total{";
  constexpr std::string_view kStart = "process_start_time_seconds ";
  ProbeSample sample;
  for (const std::string_view line : Split(metrics, '\n')) {
    if (line.starts_with(kCounter)) {
      AddProbeSeries(line.substr(kCounter.size()), sample);
    } else if (line.starts_with(kStart)) {
      sample.process_start = SampleValue(line.substr(kStart.size())).value_or(0);
    }
  }
  return sample;
}

Result<ProbeSample> SampleProbes(const Client& api_server, std::string_view node) {
  return FetchProbes(api_server,
                     ResourceOf(model::Node::kKind).Path("", node, "proxy/metrics/probes"),
                     fmt::format("read the probe results of the kubelet on {}", node));
}

Result<ProbeSample> SampleOwnProbes(const Client& kubelet) {
  return FetchProbes(kubelet, "/metrics/probes", "read the kubelet's probe results");
}

ProbeVerdict JudgeProbe(const ProbeSample& earlier, const ProbeSample& later, const ProbeKey& key,
                        ProbeThresholds thresholds) {
  const ProbeCounts before = CountsIn(earlier, key);
  const ProbeCounts after = CountsIn(later, key);
  const ProbeCounts between{after.successful - before.successful, after.failed - before.failed,
                            after.unknown - before.unknown};
  if (earlier.process_start != later.process_start ||
      std::min({between.successful, between.failed, between.unknown}) < 0) {
    return {.restarted = true};
  }
  ProbeVerdict verdict{.between = between};
  if (between.unknown > 0) return verdict;
  if (between.failed == 0 && between.successful >= std::max<int64_t>(thresholds.success, 1)) {
    verdict.passing = model::Truth::kTrue;
  } else if (between.successful == 0 &&
             between.failed >= std::max<int64_t>(thresholds.failure, 1)) {
    verdict.passing = model::Truth::kFalse;
  }
  return verdict;
}

}  // namespace truestatus::kube
