#include "decode/fields.h"

namespace truestatus::decode {
namespace {

model::TaintEffect ReadEffect(const Value& effect) {
  using enum model::TaintEffect;
  return Choose(effect,
                {{"NoSchedule", kNoSchedule},
                 {"PreferNoSchedule", kPreferNoSchedule},
                 {"NoExecute", kNoExecute}},
                kAny);
}

model::Taint ReadTaint(const Value& taint) {
  return {taint["key"].Name(), taint["value"].Name(), ReadEffect(taint["effect"]),
          taint["timeAdded"].When()};
}

model::Toleration ReadToleration(const Value& toleration) {
  using enum model::Operator;
  return {toleration["key"].Name(),
          Choose(toleration["operator"], {{"Exists", kExists}, {"Gt", kGt}, {"Lt", kLt}}, kIn),
          toleration["value"].Name(), ReadEffect(toleration["effect"])};
}

model::NodeSelectorTerm ReadTerm(const Value& term) {
  return {term["matchExpressions"].Map(ReadRequirement), term["matchFields"].Map(ReadRequirement)};
}

}  // namespace

model::Placement ReadPlacement(const Value& pod_spec) {
  model::Placement placement{.node_name = pod_spec["nodeName"].Name(),
                             .node_selector = ReadLabels(pod_spec["nodeSelector"]),
                             .tolerations = pod_spec["tolerations"].Map(ReadToleration),
                             .host_network = pod_spec["hostNetwork"].Flag()};
  const Value affinity = pod_spec["affinity"]["nodeAffinity"];
  if (const Value required = affinity["requiredDuringSchedulingIgnoredDuringExecution"]) {
    placement.required_affinity = required["nodeSelectorTerms"].Map(ReadTerm);
  }
  return placement;
}

void ReadFields(const Value& object, model::Node& node) {
  node.taints = object["spec"]["taints"].Map(ReadTaint);
  for (const model::Taint& taint : node.taints) Touch(node.meta, taint.added);
  const Value status = object["status"];
  const std::vector<model::Condition> conditions = ReadConditions(status["conditions"], node.meta);
  node.ready = model::FindCondition(conditions, "Ready");
  node.kubelet_version = status["nodeInfo"]["kubeletVersion"].Name();
}

void ReadFields(const Value& object, model::Lease& lease) {
  const Value spec = object["spec"];
  lease.holder = spec["holderIdentity"].Name();
  lease.acquired = spec["acquireTime"].When();
  lease.renewed = spec["renewTime"].When();
  lease.duration = Seconds{spec["leaseDurationSeconds"].Count()};
  Touch(lease.meta, std::max(lease.acquired, lease.renewed));
}

}  // namespace truestatus::decode
