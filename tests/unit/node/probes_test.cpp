#include <gtest/gtest.h>

#include "node/probe_spec.h"
#include "node/probe_tracker.h"
#include "node/samples.h"

namespace truestatus::node {
namespace {

using model::Truth;

TEST(ProbeTrackerTest, ReadsAVerdictFromTheCounters) {
  using kube::ProbeType;
  const struct {
    std::string_view name;
    std::vector<kube::ProbeCounts> totals;  // {successful, failed}
    Truth want;
    int32_t attempt = 0;
    ProbeType type = ProbeType::kReadiness;
  } cases[] = {
      {"no attempt yet", {{0, 0}}, Truth::kUnknown},
      {"only ever successes", {{9, 0}}, Truth::kTrue},
      {"only ever failures", {{0, 3}}, Truth::kFalse},
      {"a history of both", {{9, 3}}, Truth::kUnknown},
      {"too few failures in any order", {{9, 2}}, Truth::kTrue},
      {"one failure short", {{9, 0}, {9, 1}, {9, 2}}, Truth::kTrue},
      {"the last failure", {{9, 0}, {9, 1}, {9, 3}}, Truth::kFalse},
      {"a success ends the streak", {{9, 0}, {9, 2}, {10, 2}, {10, 4}}, Truth::kTrue},
      {"the kubelet restarts", {{9, 0}, {0, 3}}, Truth::kFalse},
      {"an earlier container's successes", {{9, 0}}, Truth::kUnknown, 1},
      {"a restarted container's own", {{9, 0}, {10, 0}}, Truth::kTrue, 1},
      {"not started", {{0, 1}}, Truth::kFalse, 0, ProbeType::kStartup},
      {"started for good", {{1, 50}, {1, 60}}, Truth::kTrue, 0, ProbeType::kStartup},
  };
  for (const auto& each : cases) {
    SCOPED_TRACE(each.name);
    Time now = kStart + Seconds{500};
    ProbeTracker tracker({.type = each.type}, *Instance(cri::State::kRunning, each.attempt), now);
    for (const kube::ProbeCounts& totals : each.totals) tracker.Count(totals, now += Seconds{3});
    EXPECT_EQ(tracker.StateAt(now).passing, each.want);
  }
}

TEST(ProbeTrackerTest, ProbesByItselfOnlyWhileTheCountersAreSilent) {
  ProbeTracker tracker({.initial_delay = Seconds{5}}, *Instance(cri::State::kRunning), kStart);
  EXPECT_FALSE(tracker.TakeTurn(kStart + Seconds{4}, /*counters_down=*/true));
  EXPECT_FALSE(tracker.TakeTurn(kStart + Seconds{15}, /*counters_down=*/false));
  const Time stalled = kStart + Seconds{60};
  EXPECT_TRUE(tracker.TakeTurn(stalled, false));
  EXPECT_FALSE(tracker.TakeTurn(stalled + Seconds{60}, true)) << "one is under way";

  tracker.Record(Truth::kTrue, stalled);
  EXPECT_FALSE(tracker.TakeTurn(stalled + Seconds{9}, true));
  EXPECT_TRUE(tracker.TakeTurn(stalled + Seconds{10}, true));
  EXPECT_FALSE(tracker.StateAt(stalled + Seconds{10}).proven);
  EXPECT_TRUE(tracker.StateAt(stalled + Seconds{11}).proven);
  EXPECT_FALSE(tracker.StateAt(stalled + Seconds{60}).current);
}

TEST(AimProbeTest, NeverLeavesThePod) {
  const std::vector<std::string> addresses{"192.0.2.7", "2001:db8::7"};
  const struct {
    std::string_view probe;
    std::string_view url;  // Empty if it must not be run.
  } cases[] = {
      {R"({"httpGet": {"port": 80, "path": "/ready?a"}})", "http://192.0.2.7:80/ready?a"},
      {R"({"httpGet": {"port": "web", "scheme": "HTTPS"}})", "https://192.0.2.7:8443/"},
      {R"({"httpGet": {"port": 80, "path": "@192.0.2.8"}})", "http://192.0.2.7:80/@192.0.2.8"},
      {R"({"tcpSocket": {"port": 80, "host": "2001:db8::7"}})", "http://[2001:db8::7]:80/"},
      {R"({"tcpSocket": {"port": 80, "host": "192.0.2.8"}})", ""},
      {R"({"httpGet": {"port": 80, "host": "localhost"}})", ""},
      {R"({"httpGet": {"port": 80, "host": "other.invalid"}})", ""},
      {R"({"httpGet": {"port": 80, "httpHeaders": [{"name": "A", "value": "b\r\nC: d"}]}})", ""},
      {R"({"httpGet": {"port": "unnamed"}})", ""},
      {R"({"httpGet": {"port": 65536}})", ""},
      {R"({"exec": {"command": ["true"]}})", ""},
      {R"({"grpc": {"port": 80}})", ""},
  };
  for (const auto& each : cases) {
    Json pod = SamplePod(
        R"({"spec": {"containers": [{"ports": [{"name": "web", "containerPort": 8443}]}]}})");
    pod["spec"]["containers"][0]["readinessProbe"] = Json::parse(each.probe);
    EXPECT_EQ(AimProbe(ReadProbes(pod).at(0), addresses).value_or(ProbeTarget{}).url, each.url)
        << each.probe;
  }
}

}  // namespace
}  // namespace truestatus::node
