#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "node/samples.h"
#include "node/skipped_startup.h"
#include "node/view.h"

// Where the kubelet is in the middle of something, or has just started.
namespace truestatus::node {
namespace {

constexpr Time kRestart = kStart + Seconds{400};  // 1970-01-01T00:23:20Z
constexpr Time kAfterRestart = kRestart + Seconds{100};

kube::ProbeSample CountersSince(Time start) {
  return {.process_start = static_cast<double>(start.time_since_epoch().count())};
}

// A View of one pod, fed by hand.
struct Scene {
  View view{"n1", {}};
  RuntimePod runtime = InSandbox({Instance(cri::State::kRunning)});
  kube::ProbeSample counters = CountersSince(kRestart);
  Time now = kAfterRestart;

  void Hear(PodList pods) {
    view.Hear({std::move(pods), counters, now});
    Refresh();
  }
  void Refresh() { view.Refresh({{"u1", runtime}}, now += Seconds{1}); }
  void Probe(model::Truth outcome) {
    const std::vector<ProbeOrder> orders = view.DueProbes(now);
    ASSERT_EQ(orders.size(), 1);
    view.Record({orders[0].id, outcome}, now);
    Refresh();
  }

  Json Pods() const { return Json::parse(*view.pod_list())["items"]; }
  Json Status() const { return Pods()[0]["status"]; }
  bool Ready() const { return Status()["conditions"][1]["status"] == "True"; }
  size_t Findings() const { return view.Judge({.now = now}).findings.size(); }
};

Json SayUnready(Json pod, std::string_view state) {
  Json& container = pod["status"]["containerStatuses"][0];
  container["ready"] = container["started"] = false;
  container["state"] = Json::parse(state);
  pod["status"]["conditions"][1]["status"] = pod["status"]["conditions"][2]["status"] = "False";
  return pod;
}

Json WithHook() {
  return SamplePod(
      R"({"spec": {"containers": [{"name": "main", "lifecycle": {"postStart": {}}}]}})");
}

TEST(PostStartTest, AContainerDoesNotRunUntilTheKubeletGoesOn) {
  Json waiting = SayUnready(WithHook(), R"({"waiting": {"reason": "ContainerCreating"}})");
  waiting["status"]["phase"] = "Pending";
  waiting["status"]["containerStatuses"][0].erase("containerID");
  Scene scene;
  scene.Hear(Listing(waiting));
  EXPECT_EQ(scene.Status(), waiting["status"]);
  EXPECT_EQ(scene.view.Count().unverified, 1);
  EXPECT_EQ(scene.Findings(), 0);

  scene.Hear(Listing(WithHook()));
  EXPECT_TRUE(scene.Ready());
  EXPECT_EQ(scene.view.Count().unverified, 0);
}

TEST(PostStartTest, ARestartedContainerWaitsForItsOwnHook) {
  Scene scene;
  scene.runtime =
      InSandbox({Instance(cri::State::kRunning, 1), Instance(cri::State::kExited, 0, 3)});
  scene.Hear(Listing(WithHook()));
  EXPECT_FALSE(scene.Ready());
  EXPECT_EQ(scene.Status()["phase"], "Running");

  scene.runtime.containers["next"] = {Instance(cri::State::kCreated, 2)};
  scene.Refresh();
  EXPECT_TRUE(scene.Ready());
}

Json RestartingAll() {
  return SamplePod(R"({"spec": {"restartPolicy": "Never", "containers": [{"name": "main"},
      {"name": "train", "restartPolicy": "Never", "restartPolicyRules": [
        {"action": "RestartAllContainers", "exitCodes": {"operator": "In", "values": [88]}}]}]}})");
}

TEST(RestartAllTest, IsNeverServedAsFailed) {
  Scene scene;
  scene.runtime.containers["train"] = {Instance(cri::State::kRunning)};
  scene.Hear(Listing(RestartingAll()));
  const auto killed = Instance(cri::State::kExited, 0, 137);

  scene.runtime.containers = {{"main", {killed}},
                              {"train", {Instance(cri::State::kExited, 0, 88)}}};
  scene.Refresh();
  EXPECT_EQ(scene.Status()["phase"], "Running");
  scene.runtime.containers.clear();
  scene.Refresh();
  EXPECT_EQ(scene.Status()["containerStatuses"][0]["lastState"]["terminated"]["reason"],
            "RestartingAllContainers");
  EXPECT_FALSE(IsTerminal(DecodePod(DumpJson(scene.Pods()[0])).value().phase));

  scene.runtime.containers = {{"main", {killed}}, {"train", {Instance(cri::State::kExited, 0, 1)}}};
  scene.Refresh();
  EXPECT_EQ(scene.Status()["phase"], "Failed") << "no rule matches that exit";
}

TEST(RebootTest, IsPendingWhileTheSidecarStartsInANewSandbox) {
  const Json pod = SamplePod(R"({"spec": {"initContainers": [{"name": "mesh",
      "restartPolicy": "Always", "startupProbe": {"exec": {}}}]}})");
  for (const bool rebooted : {false, true}) {
    Scene scene;
    scene.runtime = InSandbox({Instance(cri::State::kExited, 0, 137)});
    scene.runtime.containers["mesh"] = {Instance(cri::State::kRunning, 1)};
    scene.runtime.sandbox = std::make_shared<const cri::Sandbox>(
        cri::Sandbox{.created = kStart + Seconds{rebooted ? 90 : 0}});
    scene.Hear(Listing(pod));
    EXPECT_EQ(scene.Status()["phase"], rebooted ? "Pending" : "Running");
  }
}

// Ready from two seconds after the kubelet's restart.
Json StartedLate(std::string_view probe = R"({"tcpSocket": {"port": 80}})") {
  Json pod = SamplePod();
  pod["spec"]["containers"][0]["startupProbe"] = Json::parse(probe);
  pod["status"]["conditions"][2]["lastTransitionTime"] = "1970-01-01T00:23:22Z";
  return pod;
}

void AddContainer(Json& pod, const std::string& list, std::string_view spec) {
  pod["spec"][list].push_back(Json::parse(spec));
  Json status = pod["status"]["containerStatuses"][0];
  status["name"] = "other";
  pod["status"][list == "containers" ? "containerStatuses" : "initContainerStatuses"].push_back(
      status);
}

TEST(SkippedStartupProbeTest, NeedsTheRestartToBeTheOnlyExplanation) {
  using kube::ProbeType;
  using Sample = kube::ProbeSample;
  const struct {
    const char* name;
    void (*change)(Json&, Sample&);
    bool skipped;
  } cases[] = {
      {"ready since the restart", [](Json&, Sample&) {}, true},
      {"ready before it", [](Json&, Sample& s) { s.process_start += 2; }, false},
      {"younger than the kubelet", [](Json&, Sample& s) { s = CountersSince(kStart); }, false},
      {"the kubelet's start is not known", [](Json&, Sample& s) { s = {}; }, false},
      {"the probe was run again",
       [](Json&, Sample& s) {
         s.counts[{"u1", "main", ProbeType::kStartup}] = {1, 0};
       },
       false},
      {"its liveness probe passes",
       [](Json&, Sample& s) {
         s.counts[{"u1", "main", ProbeType::kLiveness}] = {1, 0};
       },
       false},
      {"a plain container beside it",
       [](Json& p, Sample&) { AddContainer(p, "containers", R"({"name": "other"})"); }, true},
      {"another's readiness probe may be what passed",
       [](Json& p, Sample&) {
         AddContainer(p, "containers", R"({"name": "other", "readinessProbe": {}})");
       },
       false},
      {"another's startup probe may be the one",
       [](Json& p, Sample&) {
         AddContainer(p, "containers", R"({"name": "other", "startupProbe": {}})");
       },
       false},
      {"but not a sidecar's, which it waited for",
       [](Json& p, Sample&) {
         AddContainer(p, "initContainers",
                      R"({"name": "other", "restartPolicy": "Always", "startupProbe": {}})");
       },
       true},
      {"a sidecar that let the pod initialize",
       [](Json& p, Sample&) {
         p["spec"]["initContainers"] =
             std::exchange(p["spec"]["containers"], Json::parse(R"([{"name": "app"}])"));
         p["spec"]["initContainers"][0]["restartPolicy"] = "Always";
         p["status"]["conditions"][0]["lastTransitionTime"] = "1970-01-01T00:23:22Z";
       },
       true},
      {"a static pod",
       [](Json& p, Sample&) {
         p["metadata"]["annotations"]["kubernetes.io/config.source"] = "file";
       },
       false},
      {"being deleted",
       [](Json& p, Sample&) { p["metadata"]["deletionTimestamp"] = "1970-01-01T00:23:21Z"; },
       false},
  };
  for (const auto& want : cases) {
    Json pod = StartedLate();
    Sample counters = CountersSince(kRestart);
    want.change(pod, counters);
    EXPECT_EQ(SkippedStartupProbe(Listing(pod)[0]->claimed, "u1", model::Symbol("main"), counters),
              want.skipped)
        << want.name;
  }
}

TEST(SkippedStartupProbeTest, TheAgentRunsTheProbeUntilItPasses) {
  Scene scene;
  scene.Hear(Listing(StartedLate()));
  EXPECT_TRUE(scene.Ready()) << "it may have come up since";
  scene.Probe(model::Truth::kFalse);
  EXPECT_FALSE(scene.Ready());
  EXPECT_EQ(scene.Findings(), 1);
  EXPECT_TRUE(ReadEvidence(WriteEvidence(scene.view.Evidence({"u1"})))
                  .value()[0]
                  .containers[0]
                  .startup_skipped);

  scene.now += Seconds{10};
  scene.Probe(model::Truth::kTrue);
  EXPECT_TRUE(scene.Ready());
  EXPECT_EQ(scene.Findings(), 0);
}

TEST(SkippedStartupProbeTest, AnAgentThatWatchedNeedsNoDates) {
  for (const bool passed : {false, true}) {
    Json pod = StartedLate(R"({"exec": {"command": ["false"]}})");
    pod["status"]["conditions"][2].erase("lastTransitionTime");
    pod["status"]["conditions"][2]["status"] = "False";
    Scene scene;
    scene.counters = CountersSince(kStart - Seconds{60});
    scene.counters.counts[{"u1", "main", kube::ProbeType::kStartup}] = {passed ? 1 : 0, 9};
    scene.Hear(Listing(SayUnready(pod, DumpJson(pod["status"]["containerStatuses"][0]["state"]))));

    scene.counters = CountersSince(kRestart);
    scene.Hear(Listing(pod));
    EXPECT_EQ(scene.Status()["containerStatuses"][0]["started"], passed);
  }
}

TEST(StartingKubeletTest, APodIsKeptWhileItsSandboxLives) {
  Scene scene;
  scene.Hear(Listing(SamplePod()));
  for (int round = 0; round < 2; ++round) {
    scene.Hear({});
    ASSERT_EQ(scene.Pods().size(), 1);
    EXPECT_THAT(*scene.view.pod_list(), testing::HasSubstr(FormatTime(kAfterRestart)));
    EXPECT_EQ(scene.view.Specs().size(), 1);
    EXPECT_FALSE(scene.view.Count().kubelet_answers);
    EXPECT_FALSE(scene.view.Incomplete());
    EXPECT_EQ(scene.view.Judge({.now = scene.now}).gaps.size(), 1);
  }
  scene.Hear(Listing(SamplePod()));
  EXPECT_EQ(scene.Pods().size(), 1);
  EXPECT_EQ(scene.view.Count().unverified, 0);

  scene.runtime = InSandbox({}, /*ready=*/false);
  scene.Hear({});
  EXPECT_TRUE(scene.Pods().empty());
  EXPECT_TRUE(scene.view.Specs().empty());
  EXPECT_TRUE(scene.view.Count().kubelet_answers);
}

TEST(StartingKubeletTest, WithNoSpecsTheListIsIncomplete) {
  Scene scene;
  scene.Hear({});
  EXPECT_TRUE(scene.view.Incomplete());
  scene.runtime.first_created = scene.now;
  scene.Refresh();
  EXPECT_FALSE(scene.view.Incomplete()) << "a pod that is younger than the list";
}

}  // namespace
}  // namespace truestatus::node
