#include "decode/decoder.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "decode/yaml.h"
#include "kinds/autoscaler.h"
#include "kinds/daemon_set/daemon_set.h"
#include "kinds/deployment/deployment.h"
#include "kinds/disruption_budget/disruption_budget.h"
#include "kinds/replica_set.h"
#include "kinds/service/service.h"

namespace truestatus::decode {
namespace {

using model::Truth;
using testing::HasSubstr;

std::string JsonOf(std::string_view yaml) { return YamlToJson(yaml).value().at(0); }

template <typename T>
T Decoded(std::string_view yaml) {
  return *Decoder().Object(JsonOf(yaml), T::kKind).value().template As<T>();
}

model::Stamp At(const std::string& clock) { return *ParseTime("2026-03-01T" + clock + "Z"); }

TEST(DecoderTest, DatesAnObjectByWhatOthersWrote) {
  const model::Meta meta = Decoded<kinds::Service>(R"(
metadata:
  name: web
  resourceVersion: "42"
  creationTimestamp: 2026-03-01T11:00:00.5+02:00
  deletionTimestamp: 2026-03-01T12:00:30Z
  deletionGracePeriodSeconds: 30
  annotations: {truestatus/ignore: "*", note: free text}
  ownerReferences: [{name: bystander}, {name: boss, controller: true}]
  managedFields:
  - {manager: kubectl, time: 2026-03-01T09:10:00Z, fieldsV1: {"f:spec": {}}}
  - {manager: controller, time: 2026-03-01T09:20:00Z, fieldsV1: {"f:status": {}}}
  - {manager: truestatus, time: 2026-03-01T09:30:00Z, fieldsV1: {"f:spec": {}}}
)")
                               .meta;
  EXPECT_EQ(meta.resource_version, 42);
  EXPECT_EQ(meta.created, At("09:00:00"));
  EXPECT_EQ(meta.spec_written, At("09:10:00"));
  EXPECT_EQ(meta.touched, At("09:20:00"));
  EXPECT_EQ(meta.deleted, At("12:00:00"));
  EXPECT_EQ(meta.owner.name.view(), "boss");
  EXPECT_EQ(meta.annotations, model::Labels({{"truestatus/ignore", "*"}}));
}

TEST(DecoderTest, AnUndatedScalingLeavesTheSpecUndated) {
  const auto deployment = Decoded<kinds::Deployment>(R"(
metadata:
  name: web
  managedFields:
  - {manager: kubectl, subresource: scale, fieldsV1: {"f:spec": {}}}
  - {manager: helm, time: 2026-03-01T09:10:00Z, fieldsV1: {"f:spec": {}}}
)");
  EXPECT_FALSE(deployment.meta.spec_written);
  EXPECT_EQ(deployment.meta.touched, At("09:10:00"));
}

constexpr std::string_view kPodYaml = R"(
metadata: {name: web, labels: {version: 1.10, build: 007, major: 1.0, on: true, count: 3}}
spec:
  readinessGates: [{conditionType: gate}]
  initContainers: [{name: setup}, {name: proxy, restartPolicy: Always, startupProbe: {}}]
  containers: [{name: main, ports: [{containerPort: 81}, {name: http, containerPort: 80.0}]}]
status:
  phase: Running
  podIPs: [{ip: "fd00:0:0::0A"}, {ip: 10.0.0.1}]
  conditions:
  - {type: Ready, status: True, lastTransitionTime: 2026-03-01T09:00:00Z}
  - {type: PodScheduled, status: "True"}
  - {type: gate, status: "False"}
  containerStatuses:
  - name: main
    state: {waiting: {reason: CrashLoopBackOff}}
    lastState: {terminated: {exitCode: 137, reason: OOMKilled, finishedAt: 2026-03-01T09:05:00Z}}
)";

TEST(DecoderTest, EveryLetterOfAKeyCounts) {
  for (const std::string key : {"uid", "name", "namespace", "resourceVersion"}) {
    for (size_t at = 0; at < key.size(); ++at) {
      const std::string near_miss = std::string(key).replace(at, 1, "x");
      const model::Meta meta =
          Decoded<kinds::Service>("metadata: {" + near_miss +
                                  ": '9', uid: u, name: a, namespace: b, resourceVersion: '7'}")
              .meta;
      EXPECT_TRUE(meta.uid == "u" && meta.name == "a" && meta.ns == "b" &&
                  meta.resource_version == 7)
          << near_miss;
    }
  }
}

TEST(DecoderTest, ReadsAPod) {
  const auto pod = Decoded<model::Pod>(kPodYaml);
  EXPECT_EQ(pod.meta.labels, model::Labels({{"version", "1.10"},
                                            {"build", "007"},
                                            {"major", "1.0"},
                                            {"on", "true"},
                                            {"count", "3"}}));
  ASSERT_EQ(pod.spec->containers.size(), 3);
  EXPECT_EQ(pod.spec->containers[0].role, model::ContainerRole::kInit);
  EXPECT_EQ(pod.spec->containers[1].role, model::ContainerRole::kSidecar);
  EXPECT_TRUE(pod.spec->containers[1].has_startup_probe);
  const std::vector<model::Port> ports{{model::Symbol("http"), model::Symbol("TCP"), 80}};
  EXPECT_EQ(pod.spec->containers[2].named_ports, ports);
  EXPECT_EQ(pod.ipv4.view(), "10.0.0.1");
  EXPECT_EQ(pod.ipv6.view(), "fd00::a");
  EXPECT_EQ(pod.ready.status, Truth::kTrue);
  EXPECT_EQ(pod.containers_ready.status, Truth::kAbsent);
  ASSERT_EQ(pod.other_conditions.size(), 1);
  EXPECT_EQ(pod.other_conditions[0].type.view(), "gate");
  ASSERT_EQ(pod.containers.size(), 1);
  EXPECT_EQ(pod.containers[0].reason.view(), "CrashLoopBackOff");
  EXPECT_EQ(pod.containers[0].exit_code, 137);
  EXPECT_EQ(pod.status_changed, At("09:05:00"));
}

TEST(DecoderTest, PodsThatAreAlikeShareASpec) {
  Decoder decoder;
  const auto spec_of = [&](std::string_view yaml) {
    return decoder.Object(JsonOf(yaml), model::Pod::kKind).value().As<model::Pod>()->spec;
  };
  EXPECT_EQ(spec_of(kPodYaml), spec_of(kPodYaml));
  EXPECT_FALSE(spec_of("{metadata: {name: a}}")->host_network);
  EXPECT_TRUE(spec_of("{metadata: {name: a}, spec: {hostNetwork: true}}")->host_network);
}

TEST(DecoderTest, CutsAMessageBetweenCharacters) {
  std::string message = "x";
  for (int count = 0; count < 400; ++count) message += "é";
  const auto pod = Decoded<model::Pod>("{metadata: {name: a}, status: {message: " + message + "}}");
  EXPECT_EQ(pod.message.view(), message.substr(0, 499) + "...");
}

TEST(DecoderTest, ReadsOlderSpellings) {
  EXPECT_EQ(
      Decoded<kinds::ReplicationController>("{metadata: {name: a}, spec: {selector: {app: a}}}")
          .selector.str(),
      "app=a");
  EXPECT_EQ(Decoded<kinds::DaemonSet>("{metadata: {name: a}, spec: {templateGeneration: 4}}")
                .meta.annotations[model::annotation::kTemplateGeneration],
            "4");
  const std::string budget = ", metadata: {name: a}, spec: {selector: {}}}";
  EXPECT_TRUE(
      Decoded<kinds::PodDisruptionBudget>("{apiVersion: policy/v1beta1" + budget).selector.absent);
  EXPECT_FALSE(
      Decoded<kinds::PodDisruptionBudget>("{apiVersion: policy/v1" + budget).selector.absent);
  const auto autoscaler = Decoded<kinds::HorizontalPodAutoscaler>(R"(
metadata:
  name: a
  annotations: {autoscaling.alpha.kubernetes.io/conditions: '[{"type":"AbleToScale","status":"True"}]'}
)");
  EXPECT_TRUE(model::FindCondition(autoscaler.conditions, "AbleToScale").holds());
}

TEST(DecoderTest, ComparesAQuotaByValue) {
  const auto quota = Decoded<model::ResourceQuota>(
      "{metadata: {name: a}, status: {hard: {cpu: 1, memory: 1Gi}, used: {cpu: 1000m, memory: "
      "1G}}}");
  EXPECT_TRUE(quota.used.at("cpu") == quota.hard.at("cpu"));
  EXPECT_TRUE(quota.used.at("memory") < quota.hard.at("memory"));
}

TEST(DecoderTest, AnEventCannotClaimToBeLaterThanItsLastWrite) {
  const std::string start = "{metadata: {name: a, creationTimestamp: 2026-03-01T09:00:00Z}, ";
  const auto touched = [&](const char* rest) {
    return Decoded<model::Event>(start + rest).meta.touched;
  };
  EXPECT_EQ(touched("count: 1, lastTimestamp: 2036-03-01T09:00:00Z}"), At("09:00:00"));
  EXPECT_EQ(touched("count: 5, lastTimestamp: 2026-03-01T09:30:00Z}"), At("09:30:00"));
  EXPECT_EQ(touched("count: 5, lastTimestamp: yesterday}"), At("09:00:00"));
}

TEST(DecoderTest, AFieldOfTheWrongTypeIsAnError) {
  const std::pair<std::string, std::string> cases[] = {
      {R"("status": {"readyReplicas": "3"})", "'readyReplicas' should be a whole number"},
      {R"("status": {"readyReplicas": 2.5})", "'readyReplicas' should be a whole number"},
      {R"("status": {"replicas": 4294967296})", "'replicas' should be a whole number"},
      {R"("status": [])", "'status' should be an object"},
      {R"("status": {"conditions": {}})", "'conditions' should be a list"},
      {R"("status": {"conditions": [{"lastUpdateTime": "3/1/26"}]})", "should be a time"},
      {R"("spec": {"paused": "no"})", "'paused' should be true or false"},
      {R"("spec": {"strategy": {"rollingUpdate": {"maxSurge": "x%"}}})", "or a percentage"},
      {R"("spec": {"template": {"truestatus/digest": "12"}})", "16 hex digits"},
      {R"("spec": {"unused": [1,,2]})", "malformed"},
  };
  for (const auto& [members, cause] : cases) {
    const auto object = Decoder().Object(R"({"metadata": {"name": "web"}, )" + members + "}",
                                         kinds::Deployment::kKind);
    ASSERT_FALSE(object) << members;
    EXPECT_THAT(object.error().cause, HasSubstr(cause));
  }
}

TEST(DecoderTest, ReadsWatchEvents) {
  const auto event = [](std::string_view yaml) {
    return Decoder().Event(JsonOf(yaml), model::Pod::kKind);
  };
  const WatchEvent deleted = event("{type: DELETED, object: {metadata: {name: a}}}").value();
  EXPECT_EQ(deleted.type, EventType::kDeleted);
  EXPECT_TRUE(deleted.object);
  EXPECT_EQ(event("{type: BOOKMARK, object: {metadata: {resourceVersion: '9'}}}")->resource_version,
            "9");
  EXPECT_EQ(event("{type: ERROR, object: {code: 410}}")->error_code, 410);
  EXPECT_FALSE(event("{kind: Status}"));
}

TEST(TemplateDigestTest, IsSemantic) {
  const struct {
    std::string_view one;
    std::string_view other;
    bool equal;
  } cases[] = {
      {"{a: 1, b: 2}", "{b: 2, a: 1}", true},
      {"{a: 1}", "{a: 1.0, b: null, c: [], d: {e: {}}, $patch: replace}", true},
      {"{labels: {a: b}}", "{labels: {a: b, pod-template-hash: x}}", true},
      {"{limits: {cpu: 1000m, memory: 1Ki}}", "{limits: {cpu: 1, memory: '1024'}}", true},
      {"{limits: {cpu: 100m}}", "{limits: {cpu: 0.1}}", true},
      {"{limits: {cpu: 100m}}", "{limits: {cpu: 101m}}", false},
      {"{value: 1000m}", "{value: '1'}", false},
      {"{a: 1, b: 2}", "{a: 2, b: 1}", false},
      {"{args: [a, b]}", "{args: [b, a]}", false},
      {"{a: {b: c}}", "{b: {a: c}}", false},
      {"{labels: {a: ''}}", "{labels: {}}", false},
  };
  for (const auto& [one, other, equal] : cases) {
    EXPECT_EQ(TemplateDigest(JsonOf(one)).value() == TemplateDigest(JsonOf(other)).value(), equal)
        << one << " and " << other;
  }
  EXPECT_EQ(TemplateDigest(R"({"a": 1, "truestatus/digest": "00000000000000ff"})").value(), 255);
}

}  // namespace
}  // namespace truestatus::decode
