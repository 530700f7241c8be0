#include <gtest/gtest.h>

#include "kinds/daemon_set/daemon_set.h"
#include "model/selector_syntax.h"
#include "verify/world.h"

namespace truestatus::verify {
namespace {

// A DaemonSet with a ready pod on the first of three nodes, and a status that counts only that.
struct Fleet {
  kinds::DaemonSet set = WorkloadNamed<kinds::DaemonSet>("agent", "agent");
  std::vector<model::Node> nodes{ReadyNode("a"), ReadyNode("b"), ReadyNode("c")};
  std::vector<model::Pod> pods;
  std::optional<model::Namespace> ns;

  Fleet() {
    set.status = {.desired = 1, .current = 1, .ready = 1, .available = 1, .updated = 1};
    nodes[0].meta.labels = {{"zone", "apps"}};
    RunOn(0);
  }

  void RunOn(size_t node) {
    pods.push_back(PodOf(set, "agent-" + nodes[node].meta.name.str()));
    pods.back().node = nodes[node].meta.name;
  }

  // Every node has a pod, and the last two get the taint afterwards.
  void TaintTwo(std::string_view key) {
    set.status = {.desired = 3, .current = 3, .ready = 3, .available = 3, .updated = 3};
    for (const size_t node : {1, 2}) {
      RunOn(node);
      nodes[node].taints = {{Symbol(key), {}, model::TaintEffect::kNoSchedule}};
    }
  }

  void InProject(std::optional<std::string_view> selector) {
    ns = {.meta = MetaNamed("shop"), .on_openshift = true};
    ns->meta.ns = {};
    if (selector) ns->node_selector = model::ParseSelector(*selector).value_or(model::Selector());
  }

  // The findings, or else the verdict.
  std::string Outcome() const {
    model::Cluster cluster = ClusterOf(set);
    for (const model::Node& node : nodes) cluster.Put(node);
    for (const model::Pod& pod : pods) cluster.Put(pod);
    if (ns) cluster.Put(*ns);
    const Report report =
        JudgeAll(cluster, {.targets = {{kinds::DaemonSet::kKind}}}, {kNow, NowSource::kFlag});
    if (!report.findings.empty()) return std::string(Name(report.findings.front().verdict));
    return report.count(Verdict::kUnknown) > 0 ? "unknown" : "ok";
  }
};

TEST(DaemonSetRulesTest, ANodeThatIsDrainedMayBeCountedOrNot) {
  for (const char* key :
       {"karpenter.sh/disrupted", "karpenter.sh/disruption", "ToBeDeletedByClusterAutoscaler"}) {
    Fleet fleet;
    fleet.TaintTwo(key);
    for (const int32_t counted : {3, 2, 1}) {
      fleet.set.status = {counted, counted, 3 - counted, counted, counted, 0, counted};
      EXPECT_EQ(fleet.Outcome(), "ok") << key << counted;
    }
    fleet.set.status.ready = 0;
    EXPECT_EQ(fleet.Outcome(), "wrong") << key;
  }
}

TEST(DaemonSetRulesTest, TheStatusShowsWhichDrainedNodeItCounts) {
  for (const size_t unready : {1, 2}) {
    for (const int32_t ready : {1, 2}) {
      Fleet fleet;
      fleet.TaintTwo("karpenter.sh/disrupted");
      SetReadiness(fleet.pods[unready], false);
      fleet.set.status = {2, 2, 1, ready, ready, 2 - ready, 2};
      EXPECT_EQ(fleet.Outcome(), "ok") << unready << ready;
    }
  }
}

TEST(DaemonSetRulesTest, AnyOtherTaintMustBeHeeded) {
  Fleet fleet;
  fleet.TaintTwo("gpu");
  EXPECT_EQ(fleet.Outcome(), "suspect");
}

TEST(DaemonSetRulesTest, ANamespaceMayLimitTheNodes) {
  Fleet fleet;
  EXPECT_EQ(fleet.Outcome(), "suspect");
  fleet.InProject("zone=apps");
  EXPECT_EQ(fleet.Outcome(), "ok");
  fleet.InProject("");
  EXPECT_EQ(fleet.Outcome(), "suspect");

  // Only OpenShift's controller heeds the selector.
  fleet.InProject("zone=apps");
  fleet.set.status.desired = 3;
  fleet.set.status.unavailable = 2;
  EXPECT_EQ(fleet.Outcome(), "ok");
  fleet.set.status.desired = 4;
  fleet.set.status.unavailable = 3;
  EXPECT_EQ(fleet.Outcome(), "suspect");
}

TEST(DaemonSetRulesTest, OpenShiftsDefaultSelectorIsNotKnown) {
  Fleet by_label;
  for (model::Node& node : by_label.nodes)
    node.meta.labels = {{"node.openshift.io/os_id", "rhcos"}};
  EXPECT_EQ(by_label.Outcome(), "unknown");

  Fleet fleet;
  fleet.InProject(std::nullopt);
  EXPECT_EQ(fleet.Outcome(), "unknown");
  fleet.set.status.ready = 0;
  EXPECT_EQ(fleet.Outcome(), "wrong");

  // With every node counted, nothing turns on it.
  fleet.RunOn(1);
  fleet.set.status = {3, 2, 0, 2, 2, 1, 2};
  EXPECT_EQ(fleet.Outcome(), "ok");
}

}  // namespace
}  // namespace truestatus::verify
