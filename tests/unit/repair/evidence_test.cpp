#include "repair/evidence.h"

#include <gmock/gmock.h>

#include <functional>

#include "base/json.h"
#include "base/text.h"
#include "decode/decoder.h"

namespace truestatus::repair {
namespace {

constexpr const char* kPodJson = R"({
  "metadata": {"name": "web", "uid": "u", "resourceVersion": "7"},
  "spec": {"nodeName": "n", "initContainers": [{"name": "setup"}, {"name": "side", "restartPolicy": "Always"}],
           "containers": [{"name": "main", "readinessProbe": {"httpGet": {}, "successThreshold": 2}}]},
  "status": {"phase": "Running", "initContainerStatuses": [{"name": "side", "containerID": "s"}],
             "containerStatuses": [{"name": "main", "containerID": "m", "state": {"running": {}}}]}})";

// A pod of which all is known, and whose probe has not yet run again.
struct Scene {
  Time now{Seconds{1000}};
  model::Pod pod = *decode::Decoder().Object(kPodJson, model::Pod::kKind).value().As<model::Pod>();
  model::Node node{.ready = {.status = model::Truth::kTrue}};
  model::Lease lease{.renewed = now - Seconds{20}, .duration = Seconds{40}};
  bool has_lease = true;
  Glimpse earlier{DetailsOf(ParseJson(kPodJson).value_or(Json()))};
  Glimpse later = earlier;
  std::set<std::string> running{"side"};
  model::Heartbeats heartbeats;

  void Probed(kube::ProbeCounts counts) { later.probes.counts[{"u", "main"}] = counts; }
  void HearSlowClock(int renewals) {
    for (int left = renewals; left > 0; --left) {
      now += Seconds{2};
      lease.renewed = now - Seconds{300};
      heartbeats.Hear(lease, now);
    }
  }
  Testimony testimony() const {
    return {pod, &node, has_lease ? &lease : nullptr, now, earlier, later, running, heartbeats};
  }
};

struct EvidenceCase {
  std::function<void(Scene&)> change;
  Weight weight;
  std::string says;
};

void ExpectWeights(Evidence (*weigh)(const Testimony&), kube::ProbeCounts probed,
                   const std::vector<EvidenceCase>& cases) {
  for (const EvidenceCase& want : cases) {
    Scene scene;
    scene.Probed(probed);
    want.change(scene);
    const Evidence evidence = weigh(scene.testimony());
    EXPECT_EQ(evidence.weight, want.weight) << want.says;
    EXPECT_THAT(Join(evidence.facts, "; "), testing::HasSubstr(want.says));
  }
}

TEST(WeighReadyTest, NeedsEveryPieceAndNamesTheOneThatIsMissing) {
  ExpectWeights(
      WeighReady, {.successful = 2},
      {
          {[](Scene&) {}, Weight::kEnough, "passed 2 times"},
          {[](Scene& s) { s.Probed({1}); }, Weight::kNotYet, "passed 1 time"},
          {[](Scene& s) {
             s.Probed({9, 1});
           },
           Weight::kRefused, "failed 1 time"},
          {[](Scene& s) { s.now += Seconds{1}; }, Weight::kRefused, "last renewed 21s ago"},
          {[](Scene& s) { s.HearSlowClock(1); }, Weight::kNotYet, "last renewed 5m"},
          {[](Scene& s) { s.HearSlowClock(2); }, Weight::kEnough, "was renewed 0s ago"},
          {[](Scene& s) { s.has_lease = false; }, Weight::kRefused, "no Lease"},
          {[](Scene& s) { s.node.ready = {}; }, Weight::kRefused, "not known to be Ready"},
          {[](Scene& s) { s.later.details.container_ids["side"] = "t"; }, Weight::kRefused,
           "side was replaced"},
          {[](Scene& s) { s.later.details.container_ids.clear(); }, Weight::kRefused, "has no id"},
          {[](Scene& s) { s.running.clear(); }, Weight::kRefused, "does not list container side"},
          {[](Scene& s) { s.later.probes.process_start = 1; }, Weight::kRefused, "began again"},
          {[](Scene& s) { s.pod.meta.uid = model::Symbol("other"); }, Weight::kNotYet,
           "passed 0 times"},
      });
}

TEST(WeighNotServingTest, NeedsAProbeThatOnlyFails) {
  const auto exec_on_dead_node = [](Scene& s) {
    s.later.details.readiness_probes["main"].runs_in_container = true;
    s.node.ready = {};
  };
  ExpectWeights(WeighNotServing, {.failed = 3},
                {
                    {[](Scene& s) { s.node.ready = {}; }, Weight::kEnough, "failed 3 times"},
                    {[](Scene& s) {
                       s.Probed({0, 2});
                     },
                     Weight::kNotYet, "failed 2 times"},
                    {[](Scene& s) {
                       s.Probed({1, 9});
                     },
                     Weight::kRefused, "still serve"},
                    {[](Scene& s) { s.later.details.readiness_probes.clear(); }, Weight::kRefused,
                     "no readiness probe"},
                    {exec_on_dead_node, Weight::kRefused, "no readiness probe"},
                });
}

TEST(HasStoppedForGoodTest, NeedsAnEndedPodWithNothingRunning) {
  Scene scene;
  scene.pod.phase = model::Phase::kFailed;
  EXPECT_FALSE(HasStoppedForGood(scene.pod));
  for (auto& container : scene.pod.containers) container.state = model::ContainerState::kTerminated;
  EXPECT_TRUE(HasStoppedForGood(scene.pod));
  scene.pod.phase = model::Phase::kRunning;
  EXPECT_FALSE(HasStoppedForGood(scene.pod));
}

}  // namespace
}  // namespace truestatus::repair
