#include "explain/standing.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "explain/tree_builder.h"
#include "kinds/custom/conventions.h"
#include "kinds/scene.h"

namespace truestatus::kinds {
namespace {

// "waiting unbound", of the first object.
template <typename... Objects>
std::string StandingAmong(const model::Object& first, Objects... others) {
  const model::Cluster cluster = Scene(first, std::move(others)...);
  explain::TreeBuilder builder({cluster, {kNow, verify::NowSource::kFlag}, {}}, true);
  const explain::Standing standing = explain::StandingOf(builder, model::KeyOf(first));
  return std::string(Name(standing.state)) + " " + standing.code +
         (standing.patience > 0s ? " for now" : "");
}

model::Object PendingPod(const std::string& spec, const std::string& status = "") {
  return Stored(
      "pod", "p",
      "spec: {containers: [{name: main}], " + spec + "}, status: {phase: Pending, " + status + "}");
}

TEST(StandingTest, AClaimMayWaitOnlyForAConsumerThatItLacks) {
  const model::Object claim =
      Stored("pvc", "data", "spec: {storageClassName: fast}, status: {phase: Pending}");
  const model::Object late = Stored("sc", "fast", "volumeBindingMode: WaitForFirstConsumer");
  const model::Object user =
      PendingPod("volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]",
                 "conditions: [{type: PodScheduled, status: 'False'}]");
  EXPECT_EQ(StandingAmong(claim, late), "done no-consumer");
  EXPECT_EQ(StandingAmong(claim, late, user), "waiting unbound");
  EXPECT_EQ(StandingAmong(claim, Stored("sc", "fast", "volumeBindingMode: Immediate")),
            "waiting unbound");
  EXPECT_EQ(StandingAmong(claim), "failed missing-class");
  EXPECT_EQ(StandingAmong(user, claim), "failed missing-class");
  EXPECT_EQ(StandingAmong(user, claim, late), "waiting unschedulable");
  model::Object young = claim;
  MetaOf(young).created = kNow - 5s;
  EXPECT_EQ(StandingAmong(young), "waiting missing-class");
}

TEST(StandingTest, NoPodIsMissingBelowASizeThatIsNegative) {
  const model::Object pod = Stored(
      "pod", "p",
      "metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: r, uid: uid-r, "
      "controller: true}]}, spec: {containers: [{name: main}]}");
  const auto explained = [&](const std::string& replicas) {
    const model::Object set = Stored("rs", "r", "spec: {selector: {}, replicas: " + replicas + "}");
    return ExplanationOf(Scene(set, pod), model::KeyOf(set));
  };
  EXPECT_THAT(explained("3"), testing::HasSubstr("2 missing pods"));
  EXPECT_THAT(explained("-2147483648"), testing::Not(testing::HasSubstr("missing pod")));
}

TEST(StandingTest, AMissingSecretIsACauseOnlyWhileTheKubeletSaysSo) {
  const auto after = [](Seconds pod_age, Seconds event_age) {
    model::Object pod = PendingPod(
        "nodeName: node-1",
        "containerStatuses: [{name: main, state: {waiting: {reason: ContainerCreating}}}]");
    model::Object event =
        Stored("event", "e", R"(type: Warning, reason: FailedMount, involvedObject: {uid: uid-p},
        message: 'MountVolume.SetUp failed for volume "v" : secret "tls" not found')");
    MetaOf(pod).created = kNow - pod_age;
    MetaOf(event).touched = kNow - event_age;
    return StandingAmong(pod, event);
  };
  EXPECT_EQ(after(5s, 1s), "waiting missing-secret");
  EXPECT_EQ(after(20s, 1s), "failed missing-secret");
  EXPECT_EQ(after(200s, 60s), "failed missing-secret for now");
  EXPECT_EQ(after(3000s, 1000s), "waiting cannot-start");
}

TEST(StandingTest, AServiceNeedsBackendsOnlyIfItsWorkloadWantsAny) {
  const auto service = [](const std::string& type, const std::string& status = "{}") {
    return Stored(
        "svc", "web",
        "spec: {selector: {app: web}, type: " + type + "}, status: {loadBalancer: " + status + "}");
  };
  const auto workload = [](const std::string& replicas) {
    return Stored("deploy", "web",
                  "spec: {replicas: " + replicas + ", template: {metadata: {labels: {app: web}}}}");
  };
  model::Object old =
      Stored("rs", "web-1", "spec: {replicas: 0, template: {metadata: {labels: {app: web}}}}");
  MetaOf(old).owner = {Symbol("apps/v1"), Symbol("Deployment"), Symbol("web")};
  EXPECT_EQ(StandingAmong(service("ClusterIP"), old), "waiting no-match");
  EXPECT_EQ(StandingAmong(service("ClusterIP"), workload("1")), "waiting no-backends");
  EXPECT_EQ(StandingAmong(service("ClusterIP"), workload("0")), "done scaled-to-zero");
  EXPECT_EQ(StandingAmong(service("LoadBalancer"), workload("0")), "waiting no-address");
  EXPECT_EQ(StandingAmong(service("LoadBalancer", "{ingress: [{ip: 192.0.2.1}]}"), workload("0")),
            "done scaled-to-zero");
}

TEST(StandingTest, OnDeleteIsDoneWithoutARollout) {
  const auto set = [](const std::string& replicas) {
    return Stored("sts", "db",
                  "spec: {replicas: " + replicas +
                      ", updateStrategy: {type: OnDelete}}, "
                      "status: {observedGeneration: 1, currentRevision: a, updateRevision: b}");
  };
  EXPECT_EQ(StandingAmong(set("0")), "done rolled-out");
  EXPECT_EQ(StandingAmong(set("1")), "waiting not-created for now");
}

TEST(ConventionsTest, SaysDoneOnlyIfNothingSaysOtherwise) {
  using enum model::OwnWord::Gist;
  const std::string ready = "{type: Ready, status: 'True'}";
  const std::pair<std::string, model::OwnWord::Gist> cases[] = {
      {"", kSilent},
      {"url: x", kSilent},
      {"conditions: 3, phase: [], state: {a: [1, null]}", kSilent},
      {"phase: Running", kDone},
      {"phase: Running, startedAt: x", kBusy},
      {"phase: Succeeded, steps: [{phase: Failed}]", kDone},
      {"readyToUse: false, error: {message: x}", kErring},
      {"state: CREATE_COMPLETE", kDone},
      {"state: UPDATE_IN_PROGRESS", kBusy},
      {"phase: NotReady", kBusy},
      {"phase: Purple", kUnclear},
      {"phase: Failed, conditions: [" + ready + "]", kFailed},
      {"phase: Paused", kPaused},
      {"phase: Ready}, metadata: {annotations: {example.com/paused: ''}", kPaused},
      {"phase: Ready, unavailableReplicas: 1", kBusy},
      {"phase: Failed, observedGeneration: '1'", kUnobserved},
      {"phase: Ready, observedGeneration: 5d9c8", kDone},
      {"conditions: [{type: Ready, status: 'True', observedGeneration: 1}]", kUnobserved},
      {"conditions: [{type: Ready, status: 'False', reason: Creating}]", kBusy},
      {"conditions: [{type: Ready, status: 'False', reason: SyncError}]", kErring},
      {"conditions: [{type: Stalled, status: 'True'}]", kFailed},
      {"conditions: [{type: Degraded, status: 'False'}]", kSilent},
      {"conditions: [{type: Initialized, status: 'True'}]", kSilent},
      {"conditions: [" + ready + ", {type: NoErrors, status: 'True'}]", kDone},
      {"conditions: [" + ready + ", {type: Synced, status: 'False'}]", kErring},
      {"conditions: [" + ready + ", {type: Reconciling, status: 'True'}]", kBusy},
      {"conditions: [" + ready + ", {type: BackupConfigured, status: 'False'}]", kDone},
      {"conditions: [" + ready + "], lastBackup: {phase: Failed}", kDone},
      {"conditions: [" + ready + "], replicas: 3, readyReplicas: 2", kBusy},
      {"parents: [{conditions: [{type: Accepted, status: 'True'}]}]", kDone},
      {"parents: [{conditions: [{type: Accepted, status: 'False'}]}]", kErring},
      {"health: {status: Healthy}, sync: {status: OutOfSync}", kBusy},
  };
  for (const auto& [status, gist] : cases) {
    SCOPED_TRACE(status);
    decode::Parser parser;
    const std::string json = decode::YamlToJson("{status: {" + status + "}}").value().at(0);
    EXPECT_EQ(ReadConventions(parser.Parse(json).value(), 2).gist, gist);
  }
}

}  // namespace
}  // namespace truestatus::kinds
