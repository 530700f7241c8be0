#include "kinds/autoscaler.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/text.h"
#include "kinds/deployment/deployment.h"
#include "kinds/describe.h"
#include "kinds/stateful_set/stateful_set.h"
#include "verify/tally.h"

namespace truestatus::kinds {
namespace {

// autoscaling/v1 has no field for conditions, and keeps them as JSON in an annotation.
std::vector<model::Condition> AnnotatedConditions(const Value& object, model::Meta& meta) {
  const Value annotations = object["metadata"]["annotations"];
  const std::string_view json =
      annotations["autoscaling.alpha.kubernetes.io/conditions"].PeekText();
  if (json.empty()) return {};
  decode::Parser parser;
  const Result<Value> conditions = parser.Parse(json);
  return conditions ? decode::ReadConditions(*conditions, meta) : std::vector<model::Condition>();
}

void ReadAutoscaler(const Value& object, HorizontalPodAutoscaler& autoscaler) {
  const Value status = object["status"];
  autoscaler.target = decode::ReadReference(object["spec"]["scaleTargetRef"]);
  autoscaler.current_replicas = status["currentReplicas"].Count();
  autoscaler.desired_replicas = status["desiredReplicas"].Count();
  autoscaler.last_scaled = status["lastScaleTime"].When();
  decode::Touch(autoscaler.meta, autoscaler.last_scaled);
  autoscaler.conditions = status["conditions"]
                              ? decode::ReadConditions(status["conditions"], autoscaler.meta)
                              : AnnotatedConditions(object, autoscaler.meta);
}

void JudgeAutoscaler(const HorizontalPodAutoscaler& autoscaler, Inquiry& inquiry) {
  // It reads its target once in each pass, and the next pass reports what this one did.
  constexpr Seconds kTwoPasses{30};
  const std::optional<model::Kind> kind = autoscaler.target.known_kind();
  if (!kind) {
    return inquiry.CannotTell({"HorizontalPodAutoscaler", autoscaler.meta.ns.str(), "foreign",
                               "scales a " + autoscaler.target.kind.str()});
  }
  // While it cannot scale it says so, and keeps no count.
  const model::Condition& able = model::FindCondition(autoscaler.conditions, "AbleToScale");
  if (able.status == model::Truth::kFalse) return;
  const model::ObjectKey target{*kind, autoscaler.meta.ns, autoscaler.target.name};
  const std::optional<int32_t> replicas = inquiry.cluster().table(target.kind).ScaleOf(target);
  if (!replicas) return inquiry.CannotTellWithout(*kind);

  const verify::Tally tally{"status.currentReplicas", autoscaler.current_replicas, *replicas};
  inquiry.Compared(tally.AsField());
  if (tally.reported == tally.actual) return;
  const model::Stamp next_report = autoscaler.last_scaled.After(kTwoPasses);
  inquiry.WakeAt(next_report);
  if (autoscaler.desired_replicas == *replicas && next_report > inquiry.now()) return;
  const model::Meta& scaled = *inquiry.cluster().FindMeta(target);
  // New metrics rewrite the autoscaler all the time, so its own last write dates nothing.
  const model::Stamp since =
      std::max({autoscaler.meta.created, autoscaler.meta.spec_written, autoscaler.last_scaled,
                able.since, scaled.spec_written ? scaled.spec_written : inquiry.LastWrite(scaled)});
  Finding finding = verify::DescribeMiscounts(rule::kHpaCountStale, {tally}, {}, inquiry);
  finding.evidence = {fmt::format("{} asks for {}", target.str(), Count(*replicas, "replica"))};
  finding.advice =
      "The autoscaler polls, so no nudge helps. Check that the controller manager "
      "runs, and that nothing else keeps setting the target's replicas.";
  inquiry.Report(std::move(finding), {since, static_cast<bool>(scaled.spec_written), kTwoPasses});
}

TreeNode ExplainAutoscaler(TreeBuilder& builder, const HorizontalPodAutoscaler& autoscaler) {
  TreeNode branch = builder.Start(model::KeyOf(autoscaler));
  branch.reported = Count(autoscaler.current_replicas, "replica");
  branch.remark = fmt::format("wants {}", autoscaler.desired_replicas);
  for (const model::Condition& condition : autoscaler.conditions) {
    // ScalingLimited is the one condition for which True is the news.
    if (condition.holds() == (condition.type == "ScalingLimited"))
      explain::NoteCondition(branch, condition);
  }
  const model::Reference& target = autoscaler.target;
  const std::optional<model::Kind> kind = target.known_kind();
  const model::ObjectKey key{kind.value_or(model::Pod::kKind), autoscaler.meta.ns, target.name};
  const std::optional<int32_t> scale =
      kind ? builder.cluster().table(key.kind).ScaleOf(key) : std::optional<int32_t>();
  if (scale) {
    branch.children.push_back(explain::BuildTree(builder, key));
  } else {
    branch.children.push_back(
        {.label = fmt::format("{}/{}", Lowercase(target.kind.view()), target.name.view()),
         .remark = kind && builder.facts().Lists(*kind, key.ns) ? "not found" : "not read"});
  }
  TreeBuilder::Settle(branch, scale ? Count(*scale, "replica") : std::string(explain::kCannotTell));
  return branch;
}

std::string EffectOnAutoscaler(const HorizontalPodAutoscaler& autoscaler,
                               const model::ObjectKey& wrong, const model::Cluster& /*cluster*/) {
  const bool its_target =
      autoscaler.target.known_kind() == wrong.kind && autoscaler.target.name == wrong.name;
  return its_target ? "scales it" : "";
}

}  // namespace

model::Descriptor DescribeHorizontalPodAutoscaler() {
  Edges edges;
  for (const model::Kind target :
       {ReplicaSet::kKind, Deployment::kKind, StatefulSet::kKind, ReplicationController::kKind}) {
    // Its controller asks for the target's /scale each time.
    edges.push_back({.relation = Relation::kNames, .to = target, .cached = false});
  }
  return Describe<HorizontalPodAutoscaler>(
      {.read = ReadAutoscaler,
       .captured = R"({
  "spec": {"scaleTargetRef": 1},
  "status": {
    "currentReplicas": 1, "desiredReplicas": 1, "lastScaleTime": 1, "conditions": "conditions"}})",
       .shape = Shape{.parts = Shape::Parts::kSpecAndStatus,
                      .last_field = "status.desiredReplicas",
                      .marks = {"spec.scaleTargetRef"},
                      .also = "spec.maxReplicas"}},
      {.edges = edges,
       .rules = Rules{{rule::kHpaCountStale, "An autoscaler's count stays apart from its target's",
                       kNoNudgeHelps}},
       .judge = JudgeAutoscaler,
       .explain = ExplainAutoscaler,
       .standing = kOnceItExists,
       .nudges = NoNudges,
       .effect = EffectOnAutoscaler,
       .controller = "horizontal-pod-autoscaler"});
}

}  // namespace truestatus::kinds
