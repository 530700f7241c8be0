#include <fmt/core.h>
#include <gmock/gmock.h>

#include "kinds/scene.h"
#include "model/volume.h"

namespace truestatus::kinds {
namespace {

model::Object ClaimIn(std::string_view phase, std::string_view volume = "disk") {
  return Stored("pvc", "data",
                fmt::format("spec: {{volumeName: '{}'}}, status: {{phase: {}}}", volume, phase));
}

model::Object VolumeIn(std::string_view phase, std::string_view claim_uid = "uid-data") {
  return Stored("pv", "disk",
                fmt::format("spec: {{csi: {{driver: d, volumeHandle: h}}, claimRef: {{namespace: "
                            "shop, name: data, uid: '{}'}}}}, status: {{phase: {}}}",
                            claim_uid, phase));
}

TEST(BindingTest, AClaimsPhaseFollowsItsVolume) {
  const auto on = [](auto... objects) { return Digest(CheckOf(Scene(objects...), "pvc")); };
  const std::string wrong = "wrong pvc-status-wrong persistentvolumeclaim/data";
  EXPECT_EQ(on(ClaimIn("Bound"), VolumeIn("Bound")), "");
  EXPECT_EQ(on(ClaimIn("Pending", ""), VolumeIn("Bound")), wrong);
  EXPECT_EQ(on(ClaimIn("Pending", ""), VolumeIn("Pending")), "") << "their modes may differ";
  EXPECT_EQ(on(ClaimIn("Pending"), VolumeIn("Released", "earlier")), "");
  EXPECT_EQ(on(ClaimIn("Bound"), VolumeIn("Bound", "other")), wrong);
  EXPECT_EQ(on(ClaimIn("Lost"), VolumeIn("Bound")), wrong);
  EXPECT_EQ(on(ClaimIn("Lost")), "");
  EXPECT_EQ(on(ClaimIn("Bound")), "suspect pvc-status-wrong persistentvolumeclaim/data");
}

TEST(BindingTest, OnlyAClaimThatWasBoundCanBeLost) {
  const auto should_be = [](std::string_view metadata, std::string_view phase) {
    const model::Object claim =
        Stored("pvc", "data",
               fmt::format("metadata: {{{}}}, spec: {{volumeName: gone}}, status: {{phase: {}}}",
                           metadata, phase));
    return verify::ToText(CheckOf(Scene(claim), "pvc").findings.at(0).fields.at(0).actual);
  };
  EXPECT_EQ(should_be("annotations: {pv.kubernetes.io/bind-completed: 'yes'}", "Pending"), "Lost");
  EXPECT_EQ(should_be("managedFields: [{time: '2026-01-01T00:00:00Z', fieldsV1: {'f:spec': {}}}]",
                      "Lost"),
            "Pending");
}

TEST(BindingTest, AVolumesPhaseFollowsItsClaim) {
  const auto on = [](auto... objects) { return Digest(CheckOf(Scene(objects...), "pv")); };
  EXPECT_EQ(on(ClaimIn("Bound"), VolumeIn("Bound")), "");
  EXPECT_EQ(on(ClaimIn("Bound"), VolumeIn("Available")),
            "wrong pv-status-wrong persistentvolume/disk");
  EXPECT_EQ(on(ClaimIn("Bound"), VolumeIn("Bound", "earlier")),
            "wrong pv-status-wrong persistentvolume/disk");
  EXPECT_EQ(on(VolumeIn("Bound")), "suspect pv-status-wrong persistentvolume/disk");
  EXPECT_EQ(on(VolumeIn("Released")), "");
  EXPECT_EQ(on(VolumeIn("Failed")), "");
  EXPECT_EQ(on(VolumeIn("Available", "")), "") << "it is only reserved";
}

TEST(BindingTest, AnOlderRoleGetsAGapOnlyIfItAsks) {
  model::Cluster cluster = Scene(ClaimIn("Bound"));
  cluster.coverage.Failed(model::PersistentVolume::kKind, "", "forbidden");
  const verify::Report unasked = verify::JudgeAll(cluster, {}, {kNow});
  EXPECT_EQ(unasked.count(verify::Verdict::kUnknown), 1);
  EXPECT_THAT(unasked.gaps, testing::IsEmpty());
  EXPECT_EQ(CheckOf(cluster, "pvc").gaps.at(0).kind, "PersistentVolume");
}

struct Attached {
  model::Node node = ReadyNode("node-1");
  model::Pod pod = ReadyPod("db-0");
  std::string attachment =
      "spec: {nodeName: node-1, source: {persistentVolumeName: disk}}, status: {attached: true}";

  Attached() {
    node.volumes_attached = {Symbol("kubernetes.io/csi/d^h")};
    pod.claims = {Symbol("data")};
  }
  model::Cluster Build() const {
    return Scene(node, pod, ClaimIn("Bound"), VolumeIn("Bound"),
                 Stored("volumeattachment", "csi-1", attachment));
  }
  std::string Findings() const {
    return Digest(verify::JudgeAll(Build(), {}, {kNow, verify::NowSource::kFlag}));
  }
};

TEST(AttachmentTest, ANodeListsWhatItsPodsNeed) {
  Attached scene;
  EXPECT_EQ(scene.Findings(), "");
  scene.node.volumes_attached.clear();
  EXPECT_EQ(scene.Findings(), "wrong node-volumes-wrong node/node-1");
  scene.pod.meta.deleted = kLongAgo;
  EXPECT_EQ(scene.Findings(), "") << "the entry goes before the detach";
}

TEST(AttachmentTest, ANodeListsNothingThatIsNotAttached) {
  Attached scene;
  scene.node.volumes_attached.emplace_back("kubernetes.io/aws-ebs/in-tree");
  EXPECT_EQ(scene.Findings(), "");
  scene.node.volumes_attached.emplace_back("kubernetes.io/csi/d^other");
  EXPECT_EQ(scene.Findings(), "suspect node-volumes-wrong node/node-1");
}

TEST(AttachmentTest, ItIsStaleWhereNothingNeedsIt) {
  Attached scene;
  scene.pod.claims.clear();
  EXPECT_EQ(scene.Findings(), "suspect volumeattachment-stale volumeattachment/csi-1");
  scene.node.volumes_in_use = scene.node.volumes_attached;
  EXPECT_EQ(scene.Findings(), "") << "it is still mounted";
}

TEST(AttachmentTest, APodThatHasEndedKeepsAVolumeThatIsNotBound) {
  Attached scene;
  End(scene.pod, model::Phase::kSucceeded);
  model::Cluster cluster = scene.Build();
  EXPECT_NE(Digest(CheckOf(cluster, "volumeattachment")), "");
  cluster.Put(VolumeIn("Released", "earlier"));
  EXPECT_EQ(Digest(CheckOf(cluster, "volumeattachment")), "");
}

TEST(AttachmentTest, APendingPodShowsWhatHoldsItsVolume) {
  Attached scene;
  scene.pod.phase = model::Phase::kPending;
  scene.attachment.replace(scene.attachment.find("node-1"), 6, "node-9");
  EXPECT_THAT(ExplanationOf(scene.Build(), model::KeyOf(scene.pod)),
              testing::HasSubstr("csi-1: it holds the volume on node-9, which does not exist"));
}

}  // namespace
}  // namespace truestatus::kinds
