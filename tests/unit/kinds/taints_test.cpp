#include <fmt/core.h>
#include <gtest/gtest.h>

#include "kinds/scene.h"

namespace truestatus::kinds {
namespace {

std::string TaintNamed(std::string_view name, std::string_view effect = "NoSchedule") {
  return fmt::format("{{key: node.kubernetes.io/{}, effect: {}}}, ", name, effect);
}

model::Object NodeThatIs(std::string_view ready, const std::string& taints,
                         std::string_view more_spec = "", std::string_view more_conditions = "",
                         std::string_view name = "worker") {
  return Stored("node", name,
                fmt::format("spec: {{taints: [{}], {}}}, status: {{conditions: [{{type: Ready, "
                            "status: '{}', lastTransitionTime: '{}'}}, {}]}}",
                            taints, more_spec, ready, FormatTime(kLongAgo), more_conditions));
}

std::string BesideAReadyNode(model::Object node) {
  return Digest(CheckOf(Scene(std::move(node), ReadyNode("other")), "node"));
}

TEST(TaintsTest, NoScheduleMirrorsTheConditions) {
  const std::string wrong = "wrong node-taints-wrong node/worker";
  const std::string pressure = "{type: DiskPressure, status: 'True'}";
  EXPECT_EQ(BesideAReadyNode(NodeThatIs("True", "{key: dedicated, effect: NoSchedule}")), "");
  EXPECT_EQ(BesideAReadyNode(NodeThatIs("True", TaintNamed("not-ready"))), wrong);
  EXPECT_EQ(BesideAReadyNode(NodeThatIs("True", TaintNamed("unreachable", "NoExecute"))), wrong);
  EXPECT_EQ(BesideAReadyNode(NodeThatIs("True", "", "", pressure)), wrong);
  EXPECT_EQ(BesideAReadyNode(NodeThatIs("True", TaintNamed("disk-pressure"), "", pressure)), "");
  EXPECT_EQ(
      BesideAReadyNode(NodeThatIs("True", TaintNamed("unschedulable"), "unschedulable: true")), "");
  EXPECT_EQ(BesideAReadyNode(NodeThatIs("True", "", "unschedulable: true")),
            "suspect node-taints-wrong node/worker");
}

TEST(TaintsTest, AnEarlyCaptureDoesNotShowACordon) {
  model::Cluster cluster = Scene(NodeThatIs("True", TaintNamed("unschedulable")));
  EXPECT_NE(Digest(CheckOf(cluster, "node")), "");
  cluster.early_capture = true;
  EXPECT_EQ(Digest(CheckOf(cluster, "node")), "");
}

TEST(TaintsTest, ALostNodeIsTaintedUnlessTheControllerHoldsBack) {
  const model::Object lost = NodeThatIs("Unknown", TaintNamed("unreachable"));
  const std::string both = TaintNamed("unreachable") + TaintNamed("unreachable", "NoExecute");
  EXPECT_EQ(BesideAReadyNode(lost), "suspect node-eviction-taint-missing node/worker");
  EXPECT_EQ(BesideAReadyNode(NodeThatIs("Unknown", both)), "");
  EXPECT_EQ(Digest(CheckOf(Scene(lost, ReadyNode("other")), "node", kLongAgo + 14s)), "");
  EXPECT_EQ(Digest(CheckOf(Scene(lost), "node")), "") << "every node is down";
  EXPECT_EQ(
      Digest(CheckOf(Scene(lost, ReadyNode("other"), NodeThatIs("Unknown", both, "", "", "second"),
                           NodeThatIs("Unknown", both, "", "", "third")),
                     "node")),
      "")
      << "most of its zone is down";
}

}  // namespace
}  // namespace truestatus::kinds
