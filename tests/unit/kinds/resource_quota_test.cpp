#include <fmt/core.h>
#include <gmock/gmock.h>

#include "kinds/scene.h"

namespace truestatus::kinds {
namespace {

using testing::HasSubstr;

model::Object QuotaSaying(std::string_view resource, std::string_view used,
                          std::string_view more_spec = "", std::string_view hard = "1E") {
  return Stored("quota", "team",
                fmt::format("spec: {{hard: {{{0}: '{2}'}}, {3}}}, status: {{hard: {{{0}: '{2}'}}, "
                            "used: {{{0}: '{1}'}}}}",
                            resource, used, hard, more_spec));
}

model::Object PodWith(std::string_view spec, std::string_view more = "status: {phase: Pending}") {
  return Stored("pod", "one", fmt::format("spec: {{{}}}, {}", spec, more));
}

// What the key should be, beside that one object.
std::string UsageBy(model::Object object, std::string_view resource,
                    std::string_view more_spec = "") {
  const verify::Report report =
      CheckOf(Scene(std::move(object), QuotaSaying(resource, "77P", more_spec)), "quota");
  return report.findings.empty() ? "not checked"
                                 : verify::ToText(report.findings.at(0).fields.at(0).actual);
}

TEST(QuotaTest, ChargesAPodTheMostThatRunsAtOnce) {
  const auto asks = [](std::string_view name, std::string_view cpu, std::string_view more = "") {
    return fmt::format("{{name: {}, resources: {{requests: {{cpu: {}}}}}, {}}}", name, cpu, more);
  };
  const std::string two = fmt::format("containers: [{}, {}]", asks("a", "100m"), asks("b", "0.2"));
  const std::string sidecar = asks("side", "50m", "restartPolicy: Always");
  const auto with = [&](const std::string& more) {
    return UsageBy(PodWith(two + ", " + more), "requests.cpu");
  };
  EXPECT_EQ(with(""), "300m");
  EXPECT_EQ(with("initContainers: [" + asks("i", "200m") + "]"), "300m");
  EXPECT_EQ(with("initContainers: [" + asks("i", "1") + "]"), "1");
  EXPECT_EQ(with("initContainers: [" + sidecar + "]"), "350m");
  EXPECT_EQ(with("initContainers: [" + sidecar + ", " + asks("i", "1") + "]"), "1050m");
  EXPECT_EQ(with("initContainers: [" + asks("i", "1") + ", " + sidecar + "]"), "1");
  EXPECT_EQ(with("overhead: {cpu: 10m}"), "310m");
  EXPECT_EQ(with("resources: {requests: {cpu: 2}}, overhead: {cpu: 10m}"), "2010m");
  EXPECT_EQ(UsageBy(PodWith(two + ", overhead: {cpu: 10m}"), "limits.cpu"), "0");
}

TEST(QuotaTest, APodStopsCountingWhenItEndsOrOutlastsItsGrace) {
  const std::string spec = "containers: [{name: a}]";
  const auto deleted = [&](Time deadline) {
    return PodWith(
        spec, fmt::format("metadata: {{deletionTimestamp: '{}', deletionGracePeriodSeconds: 30}}",
                          FormatTime(deadline)));
  };
  EXPECT_EQ(UsageBy(PodWith(spec, "status: {phase: Failed}"), "pods"), "0");
  EXPECT_EQ(UsageBy(PodWith(spec, "status: {phase: Failed}"), "count/pods"), "1");
  EXPECT_EQ(UsageBy(deleted(kNow - 30s), "pods"), "1");
  EXPECT_EQ(UsageBy(deleted(kNow - 31s), "pods"), "0");
}

TEST(QuotaTest, CountsOnlyPodsInAllItsScopes) {
  const model::Object pod =
      PodWith("containers: [{name: a}], activeDeadlineSeconds: 5, priorityClassName: high");
  const auto of_class = [](std::string_view test) {
    return fmt::format("scopeSelector: {{matchExpressions: [{{scopeName: PriorityClass, {}}}]}}",
                       test);
  };
  EXPECT_EQ(UsageBy(pod, "pods", "scopes: [Terminating, BestEffort]"), "1");
  EXPECT_EQ(UsageBy(pod, "pods", "scopes: [Terminating, NotBestEffort]"), "0");
  EXPECT_EQ(UsageBy(pod, "pods", "scopes: [NotTerminating]"), "0");
  EXPECT_EQ(UsageBy(pod, "pods", "scopes: [CrossNamespacePodAffinity]"), "0");
  EXPECT_EQ(UsageBy(pod, "pods", of_class("operator: In, values: [high]")), "1");
  EXPECT_EQ(UsageBy(pod, "pods", of_class("operator: DoesNotExist")), "0");
}

TEST(QuotaTest, CountsOtherKindsButNeverSecrets) {
  const model::Object claim = Stored(
      "pvc", "data", "spec: {storageClassName: gold, resources: {requests: {storage: 1Gi}}}");
  const model::Object service = Stored("svc", "front",
                                       "spec: {type: LoadBalancer, allocateLoadBalancerNodePorts: "
                                       "false, ports: [{port: 1, nodePort: 30001}, {port: 2}]}");
  EXPECT_EQ(UsageBy(claim, "requests.storage"), "1Gi");
  EXPECT_EQ(UsageBy(claim, "gold.storageclass.storage.k8s.io/persistentvolumeclaims"), "1");
  EXPECT_EQ(UsageBy(claim, "tin.storageclass.storage.k8s.io/requests.storage"), "0");
  EXPECT_EQ(UsageBy(service, "services.nodeports"), "1");
  EXPECT_EQ(UsageBy(service, "services.loadbalancers"), "1");
  EXPECT_EQ(UsageBy(World().job, "count/jobs.batch"), "1");
  EXPECT_EQ(UsageBy(claim, "secrets"), "not checked");
  EXPECT_EQ(UsageBy(claim, "count/jobs.example.com"), "not checked");
}

TEST(QuotaTest, AmountsAreNotCheckedWhileAPodIsResized) {
  const model::Object pod = PodWith("containers: [{name: a, resources: {requests: {cpu: 1}}}]",
                                    "metadata: {generation: 2}, status: {containerStatuses: "
                                    "[{name: a, resources: {requests: {cpu: 2}}}]}");
  EXPECT_EQ(UsageBy(pod, "cpu"), "not checked");
  EXPECT_EQ(UsageBy(pod, "pods"), "1");
}

TEST(QuotaTest, AnExcessIsWrongOnceARecountHasPassedItBy) {
  const model::Cluster cluster = Scene(ReadyPod("one"), QuotaSaying("pods", "3"));
  EXPECT_EQ(Digest(CheckOf(cluster, "quota")),
            "suspect resourcequota-status-wrong resourcequota/team");
  verify::Sightings sightings;
  const auto after = [&](Seconds time) {
    return verify::JudgeAll(cluster, {}, {.now = kNow + time}, &sightings).findings.at(0);
  };
  EXPECT_EQ(after(0s).verdict, verify::Verdict::kSettling);
  EXPECT_TRUE(after(5s).outlasts_check);
  EXPECT_EQ(after(329s).verdict, verify::Verdict::kSuspect);
  EXPECT_EQ(after(330s).verdict, verify::Verdict::kWrong);
}

TEST(QuotaTest, HoldsItsLimitsAgainstItsSpec) {
  EXPECT_EQ(Digest(CheckOf(Scene(Stored("quota", "team", "spec: {hard: {pods: 3}}, status: {}")),
                           "quota")),
            "wrong resourcequota-status-wrong resourcequota/team");
  EXPECT_EQ(
      Digest(CheckOf(
          Scene(Stored("quota", "team",
                       "spec: {hard: {cpu: 1}}, status: {hard: {cpu: 1000m}, used: {cpu: 0}}")),
          "quota")),
      "");
  const verify::Report no_spec = CheckOf(
      Scene(Stored("quota", "team", "status: {hard: {pods: 3}, used: {pods: 3}}")), "quota");
  EXPECT_EQ(no_spec.count(verify::Verdict::kUnknown), 1);
}

TEST(QuotaTest, SelectedPodsAreNoTotal) {
  model::Cluster cluster = Scene(ReadyPod("one"), QuotaSaying("pods", "3"));
  cluster.coverage.Narrowed(model::Pod::kKind);
  EXPECT_EQ(CheckOf(cluster, "quota").count(verify::Verdict::kUnknown), 1);
}

TEST(QuotaTest, AFalseUsedIsNamedAsTheCauseOfARefusal) {
  auto set = WorkloadNamed<ReplicaSet>("api", "api");
  set.conditions = {ConditionOf("ReplicaFailure", Truth::kTrue, "FailedCreate")};
  set.conditions[0].message =
      Symbol("exceeded quota: team, requested: pods=1, used: pods=2, limited: pods=2");
  model::Cluster cluster = Scene(set, ReadyPod("one"), QuotaSaying("pods", "2", "", "2"));
  EXPECT_THAT(ExplanationOf(cluster, model::KeyOf(set)),
              HasSubstr("has used pods=2, but its pods add up to 1"));
  EXPECT_EQ(CheckOf(cluster, "quota").findings.at(0).affects.at(0).object.key, model::KeyOf(set));
  cluster.Put(ReadyPod("two"));
  EXPECT_THAT(ExplanationOf(cluster, model::KeyOf(set)), HasSubstr("refused by quota: exceeded"));
}

}  // namespace
}  // namespace truestatus::kinds
