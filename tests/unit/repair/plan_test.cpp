#include "repair/plan.h"

#include <gmock/gmock.h>

#include "decode/decoder.h"
#include "kinds/autoscaler.h"
#include "kinds/daemon_set/daemon_set.h"
#include "kinds/deployment/deployment.h"
#include "kinds/pod/pod.h"
#include "kinds/replica_set.h"
#include "kinds/service/service.h"
#include "verify/rules.h"

namespace truestatus::repair {
namespace {

using model::Kind;
using verify::CauseKind;
namespace rule = verify::rule;

class PlanTest : public testing::Test {
 protected:
  PlanTest() {
    for (const Kind kind :
         {kinds::Deployment::kKind, kinds::DaemonSet::kKind, kinds::Service::kKind,
          kinds::Endpoints::kKind, kinds::HorizontalPodAutoscaler::kKind}) {
      Put(kind, "web");
    }
    Put(kinds::Deployment::kKind, "bare");
    Put(kinds::ReplicaSet::kKind, "web-1",
        R"(, "ownerReferences": [{"kind": "Deployment", "name": "web", "uid": "web", "controller": true}])");
    Put(kinds::EndpointSlice::kKind, "web-x",
        R"(, "labels": {"kubernetes.io/service-name": "web"})");
    PutPod("stuck", "true", "False");
    PutPod("broken", "false", "False");
    PutPod("stranded", "true", "True");
  }

  void Put(Kind kind, const std::string& name, const std::string& more_meta = "",
           const std::string& more = "") {
    const std::string json =
        R"({"metadata": {"namespace": "shop", "resourceVersion": "7", "name": ")" + name +
        R"(", "uid": ")" + name + "\"" + more_meta + "}" + more + "}";
    cluster_.Put(decode::Decoder().Object(json, kind).value());
  }

  void PutPod(const std::string& name, const std::string& container_ready,
              const std::string& ready) {
    Put(model::Pod::kKind, name, "",
        R"(, "spec": {"containers": [{"name": "c"}]}, "status": {"phase": "Running",
             "containerStatuses": [{"name": "c", "state": {"running": {}}, "ready": )" +
            container_ready + R"(}], "conditions": [{"type": "Ready", "status": ")" + ready +
            "\"}]}");
  }

  static verify::Finding Wrong(std::string_view name, Kind kind, const char* object,
                               std::optional<CauseKind> cause = std::nullopt) {
    verify::Finding finding{
        .rule = name,
        .verdict = verify::Verdict::kWrong,
        .object = {{kind, model::Symbol("shop"), model::Symbol(object)}, model::Symbol(object)}};
    if (cause) finding.cause = verify::Cause{*cause};
    return finding;
  }

  static verify::Finding ReadyShouldBe(const std::string& actual, std::string_view name,
                                       const char* pod) {
    verify::Finding finding = Wrong(name, model::Pod::kKind, pod);
    finding.fields = {{"status.conditions[Ready].status", {}, actual}};
    return finding;
  }

  std::vector<std::string> StepsFor(const verify::Finding& finding, bool write_ready = true) const {
    std::vector<std::string> steps;
    for (const Step& step : RemedyFor(finding, cluster_, write_ready).steps) {
      steps.push_back(Describe(step));
    }
    return steps;
  }

  model::Cluster cluster_;
};

TEST_F(PlanTest, ChoosesTheMildestWritesThatCanHelp) {
  const struct {
    std::string_view name;
    verify::Finding finding;
    std::vector<std::string> steps;
  } cases[] = {
      {"a workload itself",
       Wrong(kinds::rule::kDaemonSetStatusWrong, kinds::DaemonSet::kKind, "web"),
       {"annotate daemonset/web"}},
      {"never an annotation on a Deployment",
       Wrong(kinds::rule::kDeploymentStatusWrong, kinds::Deployment::kKind, "web"),
       {"annotate replicaset/web-1", "label deployment/web"}},
      {"a Deployment with no ReplicaSet",
       Wrong(rule::kSpecNotObserved, kinds::Deployment::kKind, "bare"),
       {"label deployment/bare"}},
      {"a hole is filled where it is",
       Wrong(kinds::rule::kDeploymentStatusWrong, kinds::Deployment::kKind, "web",
             CauseKind::kLostEvent),
       {"label deployment/web"}},
      {"Endpoints",
       Wrong(kinds::rule::kEndpointsWrong, kinds::Endpoints::kKind, "web"),
       {"annotate service/web", "annotate endpoints/web", "annotate service/web"}},
      {"a slice",
       Wrong(kinds::rule::kEndpointSliceWrong, kinds::EndpointSlice::kKind, "web-x"),
       {"annotate service/web"}},
      {"a mirrored slice",
       Wrong(kinds::rule::kEndpointSliceMirrorWrong, kinds::EndpointSlice::kKind, "web-x"),
       {"annotate endpoints/web"}},
      {"a controller that polls",
       Wrong(rule::kSpecNotObserved, kinds::HorizontalPodAutoscaler::kKind, "web"),
       {}},
      {"an object that is gone",
       Wrong(kinds::rule::kDaemonSetStatusWrong, kinds::DaemonSet::kKind, "gone"),
       {}},
      {"a nudge before Ready",
       ReadyShouldBe("True", kinds::rule::kPodStuckNotReady, "stuck"),
       {"annotate pod/stuck", "set Ready=True on pod/stuck"}},
      {"never Ready with an unready container",
       ReadyShouldBe("True", kinds::rule::kPodStuckNotReady, "broken"),
       {"annotate pod/broken"}},
      {"no kubelet to nudge",
       ReadyShouldBe("False", rule::kPodReadyOnDeadNode, "stranded"),
       {"set Ready=False on pod/stranded"}},
  };
  for (const auto& want : cases) EXPECT_EQ(StepsFor(want.finding), want.steps) << want.name;
}

TEST_F(PlanTest, ReadyIsWrittenOnlyWhenAskedFor) {
  const verify::Finding finding = ReadyShouldBe("True", kinds::rule::kPodStuckNotReady, "stuck");
  EXPECT_THAT(StepsFor(finding, false), testing::ElementsAre("annotate pod/stuck"));
  EXPECT_TRUE(RemedyFor(finding, cluster_, false).needs_write_ready);
}

TEST_F(PlanTest, ACauseBlocksEveryWrite) {
  for (const CauseKind cause :
       {CauseKind::kStaleCache, CauseKind::kControllerManagerStopped, CauseKind::kQuota,
        CauseKind::kCreateRefused, CauseKind::kStatusWriteRefused}) {
    verify::Finding finding = ReadyShouldBe("True", kinds::rule::kPodStuckNotReady, "stuck");
    finding.cause = verify::Cause{cause};
    EXPECT_EQ(RemedyFor(finding, cluster_, true).approach, Approach::kBlocked);
    EXPECT_THAT(StepsFor(finding), testing::IsEmpty());
    EXPECT_THAT(NudgesFor(finding, cluster_), testing::IsEmpty());
  }
}

TEST_F(PlanTest, TakesOnlyWhatIsWrongAndTheLowestHopFirst) {
  std::vector findings{
      Wrong(kinds::rule::kDeploymentStatusWrong, kinds::Deployment::kKind, "web"),
      Wrong(kinds::rule::kDaemonSetStatusWrong, kinds::DaemonSet::kKind, "web"),
      Wrong(kinds::rule::kReplicaSetStatusWrong, kinds::ReplicaSet::kKind, "web-1"),
      Wrong(kinds::rule::kPodStuckNotReady, model::Pod::kKind, "stuck")};
  findings[1].verdict = verify::Verdict::kSuspect;
  std::vector<Kind> order;
  for (const Remedy& remedy : Plan(findings, cluster_, false))
    order.push_back(remedy.finding.object.key.kind);
  EXPECT_THAT(order, testing::ElementsAre(model::Pod::kKind, kinds::ReplicaSet::kKind,
                                          kinds::Deployment::kKind));
  EXPECT_THAT(NudgesFor(findings[1], cluster_), testing::IsEmpty());
}

TEST_F(PlanTest, EachPatchIsTiedToWhatWasJudged) {
  const std::vector<Step> steps =
      RemedyFor(ReadyShouldBe("True", kinds::rule::kPodStuckNotReady, "stuck"), cluster_, true)
          .steps;
  ASSERT_EQ(steps.size(), 2);
  EXPECT_EQ(
      KubectlCommand(steps[0], {}, "--context prod"),
      "kubectl --context prod -n shop patch pod/stuck --type=merge --field-manager=truestatus -p "
      R"('{"metadata":{"uid":"stuck","resourceVersion":"7","annotations":{"truestatus/nudge":"7"}}}')");
  const kube::Patch patch = PatchOf(steps[1], Time{Seconds{60}});
  EXPECT_EQ(patch.subresource, "status");
  EXPECT_EQ(patch.type, kube::PatchType::kStrategic);
  EXPECT_EQ(
      patch.body,
      R"({"metadata":{"uid":"stuck","resourceVersion":"7"},"status":{"conditions":[{"type":"Ready",)"
      R"("status":"True","lastTransitionTime":"1970-01-01T00:01:00Z","reason":null,"message":null}]}})");
}

}  // namespace
}  // namespace truestatus::repair
