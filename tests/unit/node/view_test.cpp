#include "node/view.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "node/samples.h"

namespace truestatus::node {
namespace {

using cri::State;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr Time kLater = kStart + Seconds{500};
constexpr std::string_view kProbed = R"({"spec": {"containers": [{"name": "main",
    "readinessProbe": {"httpGet": {"port": 80}, "periodSeconds": 1, "failureThreshold": 1}}]}})";

View ViewOf(const Json& pod, const RuntimePod& runtime) {
  View view("n1", {});
  view.Hear({Listing(pod), Fail({ErrorCode::kForbidden}), kLater});
  view.Refresh({{"u1", runtime}}, kLater);
  return view;
}

Json Served(const View& view) { return Json::parse(*view.pod_list())["items"][0]; }

Json NoteOn(const Json& pod) {
  return Json::parse(StringAt(pod, {"metadata", "annotations", kVerificationAnnotation}));
}

TEST(ViewTest, ATruePodOnlyGainsTheAnnotation) {
  Json served = Served(ViewOf(SamplePod(), InSandbox({Instance(State::kRunning)})));
  EXPECT_EQ(DumpJson(NoteOn(served)), R"({"corrected":[],"unverified":[]})");
  served["metadata"].erase("annotations");
  EXPECT_EQ(served, SamplePod());
}

TEST(ViewTest, DerivesTheStatusFromTheRuntime) {
  const auto running = Instance(State::kRunning);
  const auto crashed = Instance(State::kExited, 0, 3);
  const struct {
    std::string_view name;
    std::string_view patch;
    RuntimePod runtime;
    std::string_view want;  // By JSON pointer into the status; null for what must be absent.
  } cases[] = {
      {"an exit clears readiness, from when it happened", "{}", InSandbox({crashed}),
       R"({"/phase": "Running", "/containerStatuses/0/state/terminated/exitCode": 3,
           "/containerStatuses/0/started": false, "/conditions/1/status": "False",
           "/conditions/1/reason": "ContainersNotReady",
           "/conditions/1/lastTransitionTime": "1970-01-01T00:17:30Z"})"},
      {"an exit ends a pod that never restarts", R"({"spec": {"restartPolicy": "Never"}})",
       InSandbox({crashed}), R"({"/phase": "Failed", "/conditions/1/reason": "PodFailed"})"},
      {"a restart that the kubelet has not told", "{}",
       InSandbox({Instance(State::kRunning, 1), crashed}),
       R"({"/containerStatuses/0/containerID": "cri://1", "/containerStatuses/0/restartCount": 1,
           "/containerStatuses/0/lastState/terminated/exitCode": 3, "/conditions/1/status": "True"})"},
      {"a new container does not inherit readiness", kProbed,
       InSandbox({Instance(State::kRunning, 1), crashed}), R"({"/conditions/1/status": "False"})"},
      {"with no probe result the kubelet's word stands", kProbed, InSandbox({running}),
       R"({"/conditions/1/status": "True"})"},
      {"back-off is the kubelet's to say",
       R"({"status": {"containerStatuses": [{"name": "main", "containerID": "cri://0",
           "state": {"waiting": {"reason": "CrashLoopBackOff"}},
           "lastState": {"terminated": {"exitCode": 3, "containerID": "cri://0"}}}]}})",
       InSandbox({crashed}),
       R"({"/containerStatuses/0/state/waiting/reason": "CrashLoopBackOff"})"},
      {"a container that has vanished", "{}", InSandbox({}),
       R"({"/containerStatuses/0/lastState/terminated/exitCode": 137,
           "/conditions/1/status": "False"})"},
      {"a container in an unknown state", "{}", InSandbox({Instance(State::kUnknown)}),
       R"({"/containerStatuses/0/state/terminated/reason": "ContainerStatusUnknown"})"},
      {"a deleted pod that has been stopped",
       R"({"metadata": {"deletionTimestamp": "1970-01-01T00:17:00Z"}})",
       InSandbox({Instance(State::kExited)}, false), R"({"/phase": "Succeeded"})"},
      {"an evicted pod stays Failed, and is not ready", R"({"status": {"phase": "Failed"}})",
       InSandbox({running}), R"({"/phase": "Failed", "/conditions/1/status": "False"})"},
      {"a refused pod gains nothing",
       R"({"status": {"phase": "Failed", "conditions": null, "containerStatuses": null}})",
       {},
       R"({"/conditions": null, "/containerStatuses": null})"},
      {"a closed gate", R"({"spec": {"readinessGates": [{"conditionType": "g"}]}})",
       InSandbox({running}), R"({"/conditions/1/reason": "ReadinessGatesNotReady"})"},
      {"a wrong address", R"({"status": {"podIP": "192.0.2.9"}})", InSandbox({running}),
       R"({"/podIP": "192.0.2.7", "/podIPs/0/ip": "192.0.2.7"})"},
      {"no status at all, and an init container that was collected",
       R"({"status": null, "spec": {"initContainers": [{"name": "init",
           "resources": {"requests": {"cpu": "1"}}}]}})",
       InSandbox({running}),
       R"({"/phase": "Running", "/initContainerStatuses/0/ready": true, "/qosClass": "Burstable",
           "/conditions/2/type": "Ready", "/conditions/2/status": "True",
           "/startTime": "1970-01-01T00:16:40Z"})"},
  };
  for (const auto& each : cases) {
    SCOPED_TRACE(each.name);
    const Json status = Served(ViewOf(SamplePod(each.patch), each.runtime))["status"];
    const Json want = Json::parse(each.want);
    for (const auto& [path, value] : want.items()) {
      const Json::json_pointer pointer(path);
      EXPECT_EQ(status.contains(pointer) ? status[pointer] : Json(), value) << path;
    }
  }
}

TEST(ViewTest, RemembersAnExitThatTheRuntimeForgets) {
  View view = ViewOf(SamplePod(R"({"spec": {"restartPolicy": "Never"}})"),
                     InSandbox({Instance(State::kExited)}));
  view.Refresh({}, kLater);
  EXPECT_EQ(Served(view)["status"]["phase"], "Succeeded");
}

TEST(ViewTest, AFailureIsNotForgottenWhenResultsStop) {
  const RuntimePod runtime = InSandbox({Instance(State::kRunning)});
  View view = ViewOf(SamplePod(kProbed), runtime);
  EXPECT_THAT(view.Judge({.now = kLater}).gaps, Not(IsEmpty()));
  const std::vector<ProbeOrder> orders = view.DueProbes(kLater);
  ASSERT_EQ(orders.size(), 1);
  EXPECT_EQ(orders[0].target.url, "http://192.0.2.7:80/");
  view.Record({orders[0].id, model::Truth::kFalse}, kLater);

  for (const Seconds after : {Seconds{1}, Seconds{3600}}) {
    view.Refresh({{"u1", runtime}}, kLater + after);
    EXPECT_EQ(Served(view)["status"]["conditions"][1]["status"], "False");
    EXPECT_EQ(NoteOn(Served(view))["unverified"].empty(), after == Seconds{1});
  }
}

TEST(ViewTest, ProbesAHostNetworkPodOnlyAtAnAddressOfOurOwn) {
  Json pod = SamplePod(kProbed);
  pod["spec"]["hostNetwork"] = true;
  for (const std::string local : {"192.0.2.1", "192.0.2.2"}) {
    View view("n1", {local});
    view.Hear({Listing(pod), Fail({ErrorCode::kForbidden}), kLater});
    view.Refresh({{"u1", InSandbox({Instance(State::kRunning)})}}, kLater);
    EXPECT_EQ(view.DueProbes(kLater).size(), local == "192.0.2.1" ? 1 : 0);
  }
}

TEST(ViewTest, AFindingIsOnlySuspectOnceTheKubeletIsSilent) {
  View view = ViewOf(SamplePod(), InSandbox({Instance(State::kExited)}));
  const verify::Report report = view.Judge({.now = kLater});
  EXPECT_EQ(report.count(verify::Verdict::kWrong), 1);
  EXPECT_THAT(report.gaps, IsEmpty());
  view.Hear({Fail({ErrorCode::kUnreachable}), Fail({ErrorCode::kUnreachable}), kLater});
  EXPECT_EQ(view.Judge({.now = kLater}).count(verify::Verdict::kSuspect), 1);
}

TEST(ViewTest, EvidenceIsOnlyForTheUidsNamedAndHoldsNoSpec) {
  const View view = ViewOf(SamplePod(R"({"status": {"message": "hunter2"},
      "metadata": {"annotations": {"kubernetes.io/config.source": "file", "a": "hunter2"}},
      "spec": {"containers": [{"name": "main", "args": ["hunter2"]}]}})"),
                           InSandbox({Instance(State::kExited)}));
  EXPECT_THAT(view.Evidence({"u2"}), IsEmpty());
  const std::string text = WriteEvidence(view.Evidence({"u1"}));
  EXPECT_THAT(text, Not(HasSubstr("hunter2")));

  const PodEvidence read = ReadEvidence(text).value().at(0);
  EXPECT_EQ(read.containers.at(0).state, model::ContainerState::kTerminated);
  EXPECT_EQ(read.containers.at(0).ready, model::Truth::kFalse);
  EXPECT_EQ(read.containers.at(0).since.time(), kStart + Seconds{50});
  EXPECT_TRUE(DecodePod(read.static_pod_json).value().ready.holds());
  EXPECT_FALSE(ReadEvidence(R"({"kind": "Status"})"));
}

}  // namespace
}  // namespace truestatus::node
