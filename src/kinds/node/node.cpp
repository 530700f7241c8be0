#include "kinds/node/node.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "kinds/describe.h"
#include "kinds/volume/volume.h"
#include "status/node.h"

namespace truestatus::kinds {
namespace {

constexpr std::string_view kNodeReadyWithoutHeartbeat = "node-ready-without-heartbeat";

model::Taint ReadTaint(const Value& taint) {
  return {taint["key"].Name(), taint["value"].Name(), decode::ReadEffect(taint["effect"]),
          taint["timeAdded"].When()};
}

void ReadNode(const Value& object, model::Node& node) {
  const Value spec = object["spec"];
  node.has_spec = static_cast<bool>(spec);
  node.unschedulable = spec["unschedulable"].Flag();
  node.taints = spec["taints"].Map(ReadTaint);
  for (const model::Taint& taint : node.taints) decode::Touch(node.meta, taint.added);
  const Value status = object["status"];
  const std::vector<model::Condition> conditions =
      decode::ReadConditions(status["conditions"], node.meta);
  node.ready = model::FindCondition(conditions, "Ready");
  for (const model::Condition& condition : conditions) {
    if (condition.holds() && condition.type != "Ready") node.troubles.push_back(condition.type);
  }
  node.volumes_attached =
      status["volumesAttached"].Map([](const Value& volume) { return volume["name"].Name(); });
  node.volumes_in_use = status["volumesInUse"].Map(std::mem_fn(&Value::Name));
  node.kubelet_version = status["nodeInfo"]["kubeletVersion"].Name();
}

void CheckHeartbeat(const model::Node& node, Inquiry& inquiry) {
  const model::Stamp due = status::HeartbeatDue(node, inquiry.cluster());
  const Seconds grace = inquiry.context().options.grace;
  const model::Lease& lease = *status::LeaseOf(node, inquiry.cluster());
  inquiry.WakeAt(std::max(due.After(grace), inquiry.cluster().heartbeats.InDoubtUntil(lease)));
  // A live check reads most Leases once, and they age while it waits out the grace elsewhere.
  const status::Facts a_grace_ago =
      inquiry.context().FactsAt(inquiry.now() - grace, status::View::kReported);
  const bool silent = status::HealthOf(node.meta.name, a_grace_ago) == status::NodeHealth::kSilent;
  const verify::Field field{
      "status.conditions[Ready].status", std::string(model::Name(node.ready.status)),
      std::string(model::Name(silent ? model::Truth::kUnknown : node.ready.status))};
  inquiry.Compared(field);
  if (!silent) return;
  // In a dump, a slow clock looks the same. A controller manager that is at work, and goes by
  // whether the Lease advances, makes that the likelier.
  const verify::Context& context = inquiry.context();
  const bool may_be_slow = !context.live() && !lease.meta.spec_written &&
                           context.controller_manager != nullptr &&
                           !context.controller_manager_stopped;
  inquiry.Report({.rule = kNodeReadyWithoutHeartbeat,
                  .summary = "says Ready=True, but its kubelet has gone silent",
                  .fields = {field},
                  .blame = {"node-lifecycle-controller"},
                  .evidence = {fmt::format("its heartbeat has been overdue for {}",
                                           FormatAge(inquiry.now() - due.time()))},
                  .advice = "Its pods are unverified. Look at the node, and at why the controller "
                            "manager has not marked it; a longer --node-monitor-grace-period would "
                            "explain that."},
                 {due, !may_be_slow});
}

void JudgeNode(const model::ObjectKey& key, Inquiry& inquiry) {
  const model::Node* node = inquiry.cluster().FindNode(key.name);
  if (node == nullptr) return;
  inquiry.Begin(key.kind, node->meta);
  CheckTaints(*node, inquiry);
  CheckAttachedVolumes(*node, inquiry);
  if (status::LeaseOf(*node, inquiry.cluster()) != nullptr) return CheckHeartbeat(*node, inquiry);
  // Its Ready is then taken at its word, which must not count as ok.
  inquiry.DropIfSound();
}

Standing StandingOfNode(TreeBuilder& builder, const model::Node& node) {
  const bool verified = status::LeaseOf(node, builder.cluster()) != nullptr;
  if (!node.ready.holds()) {
    return {State::kWaiting, "node-not-ready", "it is not ready", node.ready.message.str(),
            verified};
  }
  if (status::HealthOf(node.meta.name, builder.facts()) == status::NodeHealth::kSilent) {
    return {State::kWaiting, "node-not-ready", "it sends no heartbeat"};
  }
  return {State::kDone, "ready", "it is ready", "", verified};
}

}  // namespace

model::Descriptor DescribeNode() {
  return Describe<model::Node>(
      {.read = ReadNode,
       .captured = R"({
  "spec": {"taints": 1, "unschedulable": 1},
  "status": {
    "nodeInfo": {"kubeletVersion": 1}, "volumesAttached": {"name": 1}, "volumesInUse": 1,
    "conditions": {
      "type": 1, "status": 1, "reason": 1, "lastTransitionTime": 1, "lastHeartbeatTime": 1}}})",
       .shape = Shape{.parts = Shape::Parts::kStatus,
                      .last_field = "status.nodeInfo",
                      .marks = {"status.nodeInfo"}}},
      {.edges = Edges{{.relation = Relation::kNamesake,
                       .to = model::Lease::kKind,
                       .role = Role::kFact,
                       .ns = model::kNodeLeaseNamespace},
                      {.relation = Relation::kNamedBy,
                       .to = model::Pod::kKind,
                       .role = Role::kHosted,
                       .cached = false},
                      {Relation::kNamedBy, model::VolumeAttachment::kKind, Role::kFact},
                      {.relation = Relation::kOwnLookup,
                       .to = model::PersistentVolume::kKind,
                       .role = Role::kFact,
                       .cached = false,
                       .down = VolumesAttachedTo,
                       .up = NodesAttaching}},
       .rules =
           Rules{{kNodeReadyWithoutHeartbeat,
                  "A node is called Ready long after its last heartbeat", kNoNudgeHelps},
                 {rule::kNodeTaintsWrong, "A node's taints do not follow its conditions",
                  kNoNudgeHelps},
                 {rule::kNodeEvictionTaintMissing,
                  "A node that is down lacks the taint that evicts its pods", kNoNudgeHelps},
                 {rule::kNodeVolumesWrong,
                  "A node's attached volumes do not match the VolumeAttachments", kNoNudgeHelps}},
       .judge = JudgeNode,
       .explain = explain::ExplainNode,
       .standing = StandingOfNode,
       .nudges = NoNudges,
       .effect = kNoEffect,
       .controller = "node-lifecycle-controller"});
}

}  // namespace truestatus::kinds
