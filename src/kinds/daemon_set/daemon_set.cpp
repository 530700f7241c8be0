#include "kinds/daemon_set/daemon_set.h"

#include <string>
#include <vector>

#include "base/text.h"
#include "kinds/describe.h"
#include "kinds/rollout/assess.h"

namespace truestatus::kinds {
namespace {

Toleration ReadToleration(const Value& toleration) {
  using enum model::Operator;
  return {
      toleration["key"].Name(),
      decode::Choose(toleration["operator"], {{"Exists", kExists}, {"Gt", kGt}, {"Lt", kLt}}, kIn),
      toleration["value"].Name(), decode::ReadEffect(toleration["effect"])};
}

NodeSelectorTerm ReadTerm(const Value& term) {
  return {term["matchExpressions"].Map(decode::ReadRequirement),
          term["matchFields"].Map(decode::ReadRequirement)};
}

Placement ReadPlacement(const Value& pod_spec) {
  Placement placement{.node_name = pod_spec["nodeName"].Name(),
                      .node_selector = decode::ReadLabels(pod_spec["nodeSelector"]),
                      .tolerations = pod_spec["tolerations"].Map(ReadToleration),
                      .host_network = pod_spec["hostNetwork"].Flag()};
  const Value affinity = pod_spec["affinity"]["nodeAffinity"];
  if (const Value required = affinity["requiredDuringSchedulingIgnoredDuringExecution"]) {
    placement.required_affinity = required["nodeSelectorTerms"].Map(ReadTerm);
  }
  return placement;
}

void Annotate(model::Meta& meta, std::string_view key, std::string_view value) {
  std::vector<model::Label> annotations{{key, value}};
  for (const model::Label& annotation : meta.annotations) {
    if (annotation.first != key) annotations.push_back(annotation);
  }
  meta.annotations = model::Labels(std::span(annotations));
}

void ReadDaemonSet(const Value& object, DaemonSet& set) {
  const Value spec = object["spec"];
  const Value status = object["status"];
  ReadWorkload(spec, status, set);
  set.placement = ReadPlacement(spec["template"]["spec"]);
  set.strategy = ReadStrategy(spec["updateStrategy"]);
  if (const std::optional<int64_t> generation = spec["templateGeneration"].Whole()) {
    Annotate(set.meta, model::annotation::kTemplateGeneration, std::to_string(*generation));
  }
  set.status = {.desired = status["desiredNumberScheduled"].Count(),
                .current = status["currentNumberScheduled"].Count(),
                .misscheduled = status["numberMisscheduled"].Count(),
                .ready = status["numberReady"].Count(),
                .available = status["numberAvailable"].Count(),
                .unavailable = status["numberUnavailable"].Count(),
                .updated = status["updatedNumberScheduled"].Count()};
}

std::string Glance(const DaemonSetStatus& status) {
  return CountsText(status.desired, status.available, status.ready,
                    int64_t{status.current} - status.updated);
}

TreeNode ExplainDaemonSet(TreeBuilder& builder, const DaemonSet& set) {
  TreeNode branch = StartWorkload(builder, DaemonSet::kKind, set);
  const DaemonSetRecount& recount = Derived<RecountDaemonSet>(set, builder.facts());
  branch.reported = Glance(set.status);
  NoteStrategy(branch, set.strategy, set.status.updated < set.status.current);
  if (recount.has_nodes && recount.status.desired == 0) {
    branch.notes.emplace_back("no node fits its node selector, affinity and tolerations");
  }
  const int32_t existing = Existing(builder, set.meta, set.status.current, recount.status.current);
  TreeNode* missing = AddMissing(builder, branch, set, recount.status.desired, existing);
  if (missing != nullptr && missing->count == recount.empty_nodes.size()) {
    missing->remark = "for " + NameSome(recount.EmptyNodeNames(), 2);
  }
  explain::AddPods(builder, branch, recount.pods,
                   {.has_revisions = true, .knows_revision = recount.knows_updated});
  TreeBuilder::Settle(branch, Glance(recount.status));
  return branch;
}

std::string EffectOnDaemonSet(const DaemonSet& set, const model::ObjectKey& /*wrong*/,
                              const model::Cluster& /*cluster*/) {
  return ShowsReady(set.status.ready, set.status.desired);
}

Standing StandingOfDaemonSet(TreeBuilder& builder, const DaemonSet& set) {
  const std::string glance = Glance(AsDerived(set, builder.facts()).status);
  return StandingOfRollout(builder, set, glance);
}

}  // namespace

model::Descriptor DescribeDaemonSet() {
  return Describe<DaemonSet>(
      {.read = ReadDaemonSet,
       .captured = R"({
  "spec": {
    "selector": 1, "minReadySeconds": 1, "updateStrategy": 1,
    "template": {
      "digest": 1, "metadata": {"labels": 1},
      "spec": {
        "nodeName": 1, "nodeSelector": 1, "tolerations": 1, "hostNetwork": 1,
        "affinity": "affinity"}}},
  "status": {
    "observedGeneration": 1, "desiredNumberScheduled": 1, "currentNumberScheduled": 1,
    "numberMisscheduled": 1, "numberReady": 1, "numberAvailable": 1, "numberUnavailable": 1,
    "updatedNumberScheduled": 1, "conditions": "conditions"}})",
       .shape = Shape{.parts = Shape::Parts::kSpecAndStatus,
                      .last_field = "status.updatedNumberScheduled",
                      .marks = {"spec.updateStrategy", "status.desiredNumberScheduled"},
                      .also = kTemplatesContainers,
                      .rank = 1}},
      {.edges = Edges{{Relation::kOwns, model::Pod::kKind},
                      {Relation::kAll, model::Node::kKind, Role::kFact},
                      {Relation::kOwns, ControllerRevision::kKind, Role::kFact},
                      InItsNamespace()},
       .rules = Rules{{rule::kDaemonSetStatusWrong, "A DaemonSet miscounts its nodes or pods"}},
       .judge = JudgeDaemonSet,
       .explain = ExplainDaemonSet,
       .standing = StandingOfDaemonSet,
       .nudges = AnnotateItself,
       .effect = EffectOnDaemonSet});
}

}  // namespace truestatus::kinds
