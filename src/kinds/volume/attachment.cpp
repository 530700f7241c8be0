// VolumeAttachments, against the nodes that they name and the pods there.

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "kinds/describe.h"
#include "kinds/volume/volume.h"

namespace truestatus::kinds {
namespace {

using model::VolumeAttachment;
using KeyList = std::vector<model::ObjectKey>;

constexpr std::string_view kVolumeAttachmentStale = "volumeattachment-stale";
constexpr const char* kAttacher = "attachdetach-controller";
constexpr Seconds kLongestUnmount{360};
constexpr Seconds kAttachmentsVerifiedEvery{60};
// The controller asks ever less often whether a driver has attached a volume.
constexpr Seconds kAttachPoll{15};

void ReadVolumeAttachment(const Value& object, VolumeAttachment& attachment) {
  const Value status = object["status"];
  attachment.node = object["spec"]["nodeName"].Name();
  attachment.volume = object["spec"]["source"]["persistentVolumeName"].Name();
  attachment.attached = decode::ReadOptionalFlag(status["attached"]);
  attachment.error =
      status[attachment.meta.deleting() ? "detachError" : "attachError"]["message"].Message();
}

bool StaysAttached(const VolumeAttachment& attachment) {
  return attachment.attached == model::Truth::kTrue && !attachment.meta.deleting();
}

const model::PersistentVolume* VolumeOf(const VolumeAttachment& attachment,
                                        const model::Cluster& cluster) {
  return cluster.Find<model::PersistentVolume>({}, attachment.volume);
}

// The pods on its node that have its claim, and have not ended.
std::vector<const model::Pod*> PodsUsing(const VolumeAttachment& attachment,
                                         const model::Cluster& cluster) {
  std::vector<const model::Pod*> pods;
  const model::PersistentVolume* volume = VolumeOf(attachment, cluster);
  if (volume == nullptr) return pods;
  for (const model::Pod* pod : cluster.PodsOn(attachment.node)) {
    // The controller finds the volume of a pod that has ended only through a claim that is bound.
    const bool released = pod->terminal() && volume->phase == "Bound";
    if (!released && pod->meta.ns == volume->claim_ns &&
        std::ranges::count(pod->claims, volume->claim.name) > 0)
      pods.push_back(pod);
  }
  SortByName(pods);
  return pods;
}

struct Need {
  std::string lacking;  // Why nothing needs it there. Empty if something does, or may.
  bool node_gone = false;
  std::optional<model::Gap> lacks;
};

Need NeedOf(const VolumeAttachment& attachment, const status::Facts& facts) {
  const model::Cluster& cluster = facts.cluster;
  const auto without = [&](model::Kind kind, const model::Symbol& ns) {
    return Need{.lacks = cluster.coverage.GapIn(kind, ns.view())};
  };
  if (!StaysAttached(attachment)) return {};
  const model::Node* node = cluster.FindNode(attachment.node);
  if (model::IsRedacted(attachment.node.view()))
    return {.lacks = model::Gap{"Node", "", "redacted"}};
  if (node == nullptr && !facts.Lists(model::Node::kKind, {}))
    return without(model::Node::kKind, {});
  if (node == nullptr) return {"which does not exist", true};
  const model::PersistentVolume* volume = VolumeOf(attachment, cluster);
  if (!facts.Lists(model::PersistentVolume::kKind, {}))
    return without(model::PersistentVolume::kKind, {});
  if (volume == nullptr || volume->unique_name.empty() ||
      model::IsRedacted(volume->unique_name.view()) ||
      std::ranges::count(node->volumes_in_use, volume->unique_name) > 0 ||
      !PodsUsing(attachment, cluster).empty()) {
    return {};
  }
  if (volume->claim && !facts.ListsAll(model::Pod::kKind, volume->claim_ns))
    return without(model::Pod::kKind, volume->claim_ns);
  return {"where no pod uses it"};
}

void JudgeAttachment(const VolumeAttachment& attachment, Inquiry& inquiry) {
  if (attachment.attached == model::Truth::kAbsent)
    return inquiry.CannotTell({"VolumeAttachment", "", "partial", "one has no status"});
  const Need& need = Derived<NeedOf>(attachment, inquiry.facts());
  if (need.lacks) return inquiry.CannotTell(*need.lacks);
  if (need.lacking.empty()) return;
  const verify::Field field{"status.attached", true, false};
  inquiry.Compared(field);
  inquiry.Report(
      {.rule = kVolumeAttachmentStale,
       .summary =
           fmt::format("keeps its volume attached to {}, {}", attachment.node.view(), need.lacking),
       .fields = {field},
       .blame = {kAttacher},
       .evidence = {"a volume that only one node may have cannot go to another meanwhile"},
       .advice = "Kubernetes waits up to six minutes for an unmount, and then detaches it. If it "
                 "stays, make sure that nothing on that machine writes to the volume, and then "
                 "delete the VolumeAttachment. Leave its finalizer."},
      // Neither a node nor a pod leaves a date when it goes. Other programs make attachments too.
      {.since = inquiry.LastWrite(attachment.meta),
       .dated = false,
       .resync = kLongestUnmount,
       .unproven = !need.node_gone});
}

TreeNode ExplainAttachment(TreeBuilder& builder, const VolumeAttachment& attachment) {
  TreeNode branch = builder.Start(model::KeyOf(attachment));
  const Need& need = Derived<NeedOf>(attachment, builder.facts());
  branch.remark = "on " + attachment.node.str();
  branch.reported = attachment.attached == model::Truth::kTrue ? "attached" : "not attached";
  if (!attachment.error.empty()) branch.notes.push_back(attachment.error.str());
  if (!need.lacking.empty())
    branch.notes.push_back(
        fmt::format("it holds the volume on {}, {}", attachment.node.view(), need.lacking));
  TreeBuilder::Settle(branch, "not needed");
  return branch;
}

KeyList VolumeOfAttachment(const model::Cluster& cluster, const model::ObjectKey& key) {
  const auto* attachment = cluster.Find<VolumeAttachment>({}, key.name);
  if (attachment == nullptr || attachment->volume.empty()) return {};
  return {{model::PersistentVolume::kKind, {}, attachment->volume}};
}

std::vector<const VolumeAttachment*> AttachmentsOf(const model::Symbol& volume,
                                                   const model::Cluster& cluster) {
  std::vector<const VolumeAttachment*> all = cluster.All<VolumeAttachment>();
  std::erase_if(all, [&](const VolumeAttachment* one) { return one->volume != volume; });
  SortByName(all);
  return all;
}

KeyList AttachmentsOfVolume(const model::Cluster& cluster, const model::ObjectKey& volume) {
  return KeysOfAll(AttachmentsOf(volume.name, cluster));
}

KeyList PodsOfAttachment(const model::Cluster& cluster, const model::ObjectKey& key) {
  const auto* attachment = cluster.Find<VolumeAttachment>({}, key.name);
  return attachment == nullptr ? KeyList() : KeysOfAll(PodsUsing(*attachment, cluster));
}

KeyList AttachmentsBeside(const model::Cluster& cluster, const model::ObjectKey& key) {
  const auto* pod = cluster.Find<model::Pod>(key.ns, key.name);
  if (pod == nullptr || pod->claims.empty()) return {};
  return KeysOfAll(cluster.Naming<VolumeAttachment>({}, pod->node));
}

Finding AttachedVolumesFinding(std::string summary) {
  return {
      .rule = rule::kNodeVolumesWrong,
      .summary = std::move(summary),
      .blame = {kAttacher},
      .advice =
          "The controller writes this list only when its own record changes, so no nudge helps. A "
          "restart of the controller manager has it read the attachments again."};
}

// The kubelet mounts only what the Node lists.
void CheckListsNeeded(const model::Node& node, const VolumeAttachment& attachment,
                      const model::Symbol& name, Inquiry& inquiry) {
  if (!StaysAttached(attachment) || std::ranges::count(node.volumes_attached, name) > 0) return;
  // The entry goes before a detach begins, so it turns on the pods, which a Node does not rest on.
  inquiry.WakeSoon();
  const std::vector<const model::Pod*> pods = PodsUsing(attachment, inquiry.cluster());
  const auto pod = std::ranges::find_if(pods, &model::Pod::active);
  if (pod == pods.end()) return;
  Finding finding = AttachedVolumesFinding(fmt::format(
      "does not list persistentvolume/{} as attached, though it is", attachment.volume.view()));
  inquiry.Compared(finding.fields.emplace_back(
      verify::Field{fmt::format("status.volumesAttached[{}]", name.view()), {}, "present"}));
  finding.evidence = {model::KeyOf(attachment).str() + " says attached=true"};
  finding.affects = {{{model::KeyOf(**pod), (*pod)->meta.uid}, "cannot mount it"}};
  inquiry.Report(std::move(finding),
                 {std::max(inquiry.LastWrite(attachment.meta), inquiry.LastWrite((*pod)->meta)),
                  true, kAttachPoll});
}

}  // namespace

KeyList VolumesAttachedTo(const model::Cluster& cluster, const model::ObjectKey& node) {
  KeyList volumes;
  for (const VolumeAttachment* attachment : cluster.Naming<VolumeAttachment>({}, node.name)) {
    if (!attachment->volume.empty())
      volumes.push_back({model::PersistentVolume::kKind, {}, attachment->volume});
  }
  return volumes;
}

KeyList NodesAttaching(const model::Cluster& cluster, const model::ObjectKey& volume) {
  KeyList nodes;
  for (const VolumeAttachment* attachment : AttachmentsOf(volume.name, cluster))
    nodes.push_back({model::Node::kKind, {}, attachment->node});
  return nodes;
}

void CheckAttachedVolumes(const model::Node& node, Inquiry& inquiry) {
  std::vector<model::Symbol> unbacked = node.volumes_attached;
  std::erase_if(unbacked, [](const model::Symbol& name) {
    return !name.view().starts_with(model::kCsiVolumePrefix);
  });
  if (!inquiry.facts().Lists(VolumeAttachment::kKind, {})) {
    if (!unbacked.empty()) inquiry.Lacks(VolumeAttachment::kKind);
    return;
  }
  const auto redacted = [](const model::Symbol& name) { return model::IsRedacted(name.view()); };
  if (redacted(node.meta.name) || std::ranges::any_of(unbacked, redacted)) return;
  bool all_named = true;
  for (const VolumeAttachment* attachment :
       inquiry.cluster().Naming<VolumeAttachment>({}, node.meta.name)) {
    // The name of an inline or a migrated volume is not in the objects.
    const model::PersistentVolume* volume = VolumeOf(*attachment, inquiry.cluster());
    if (volume == nullptr || volume->unique_name.empty() || redacted(volume->unique_name)) {
      all_named = false;
      continue;
    }
    if (attachment->attached != model::Truth::kFalse) std::erase(unbacked, volume->unique_name);
    CheckListsNeeded(node, *attachment, volume->unique_name, inquiry);
  }
  if (!all_named || unbacked.empty()) return;
  Finding finding =
      AttachedVolumesFinding("lists a volume as attached that no VolumeAttachment attaches");
  for (const model::Symbol& name : unbacked) {
    inquiry.Compared(finding.fields.emplace_back(
        verify::Field{fmt::format("status.volumesAttached[{}]", name.view()), "present", {}}));
  }
  finding.evidence = {
      "the controller attaches no volume that it takes for attached, so a pod cannot mount it"};
  inquiry.Report(std::move(finding),
                 {.since = node.meta.created, .dated = false, .resync = kAttachmentsVerifiedEvery});
}

model::Descriptor DescribeVolumeAttachment() {
  return Describe<VolumeAttachment>(
      {.read = ReadVolumeAttachment,
       .captured = R"({
  "spec": {"nodeName": 1, "source": {"persistentVolumeName": 1}},
  "status": {
    "attached": 1, "attachError": {"message": "message"}, "detachError": {"message": "message"}}})",
       .shape = Shape{.last_field = "status.attached", .marks = {"spec.attacher"}}},
      {.edges = Edges{{Relation::kNames, model::Node::kKind, Role::kFact},
                      {.relation = Relation::kOwnLookup,
                       .to = model::PersistentVolume::kKind,
                       .role = Role::kFact,
                       .down = VolumeOfAttachment,
                       .up = AttachmentsOfVolume},
                      {.relation = Relation::kOwnLookup,
                       .to = model::Pod::kKind,
                       .role = Role::kFact,
                       .down = PodsOfAttachment,
                       .up = AttachmentsBeside}},
       .rules = Rules{{kVolumeAttachmentStale, "A volume stays attached where nothing needs it",
                       kNoNudgeHelps}},
       .judge = JudgeAttachment,
       .explain = ExplainAttachment,
       .standing = StandingOfAttachment,
       .nudges = NoNudges,
       .effect = kNoEffect,
       .controller = kAttacher});
}

}  // namespace truestatus::kinds
