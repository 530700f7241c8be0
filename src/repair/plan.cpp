#include "repair/plan.h"

#include <algorithm>
#include <array>
#include <optional>

#include "status/pod.h"
#include "verify/chain.h"
#include "verify/hop.h"
#include "verify/rules.h"

namespace truestatus::repair {
namespace {

using model::Kind;

// Steps on the objects that the cluster holds, each tied to the version that it holds.
class Ladder {
 public:
  explicit Ladder(const model::Cluster& cluster) : cluster_(cluster) {}

  void Add(Action action, const model::ObjectKey& key, std::string why) {
    const model::Meta* meta = cluster_.FindMeta(key);
    if (meta == nullptr || meta->uid.empty() || meta->resource_version == 0) return;
    steps.push_back({action, {key, meta->uid}, meta->resource_version, std::move(why)});
  }

  std::vector<Step> steps;

 private:
  const model::Cluster& cluster_;
};

constexpr const char* kFillsTheHole =
    "An API server's cache missed its last change, and any write to it fills that hole.";

bool IsLostEvent(const verify::Finding& finding) {
  return finding.cause && finding.cause->kind == verify::CauseKind::kLostEvent;
}

bool IsBlocked(const verify::Finding& finding) {
  return finding.cause && finding.cause->blocks_nudge();
}

const model::ReplicaSet* NewestReplicaSet(const model::Meta& deployment,
                                          const model::Cluster& cluster) {
  const auto sets = cluster.ReplicaSetsOwnedBy(deployment);
  const auto newest = std::ranges::max_element(sets, {}, [](const model::ReplicaSet* set) {
    return std::tuple(!set->meta.deleting(), set->meta.created, set->meta.name.view());
  });
  return newest == sets.end() ? nullptr : *newest;
}

void ClimbForDeployment(const verify::Finding& finding, const model::Cluster& cluster,
                        Ladder& ladder) {
  const model::ObjectKey& key = finding.object.key;
  if (IsLostEvent(finding)) return ladder.Add(Action::kLabel, key, kFillsTheHole);
  const model::Meta* meta = cluster.FindMeta(key);
  if (const auto* set = meta != nullptr ? NewestReplicaSet(*meta, cluster) : nullptr) {
    ladder.Add(Action::kAnnotate, model::KeyOf(*set),
               "A write to one of its ReplicaSets makes the Deployment controller count again, and "
               "leaves the Deployment untouched.");
  }
  ladder.Add(Action::kLabel, key,
             "It refreshes the controller's copy of the Deployment. Unlike an annotation, a label "
             "does not raise its generation.");
}

void ClimbForBackends(const verify::Finding& finding, const model::Cluster& cluster,
                      Ladder& ladder) {
  const model::ObjectKey& key = finding.object.key;
  const model::ObjectKey service = verify::UnitOf(cluster, key);
  const model::ObjectKey endpoints{Kind::kEndpoints, service.ns, service.name};
  const auto wake_controllers = [&] {
    ladder.Add(Action::kAnnotate, service,
               "A write to the Service makes both endpoint controllers list its pods again.");
  };
  if (IsLostEvent(finding)) ladder.Add(Action::kAnnotate, key, kFillsTheHole);
  if (finding.rule == verify::rule::kEndpointSliceMirrorWrong) {
    return ladder.Add(Action::kAnnotate, endpoints,
                      "A write to the Endpoints makes the mirroring controller copy them again.");
  }
  wake_controllers();
  if (key.kind == Kind::kEndpoints && !IsLostEvent(finding) &&
      cluster.FindMeta(endpoints) != nullptr) {
    ladder.Add(Action::kAnnotate, endpoints,
               "The controller will not act on a version of the Endpoints that it believes it has "
               "replaced. This makes a new one, for the next step to show it.");
    wake_controllers();
  }
}

// The step that sets Ready to what the finding says it should be, where that could be allowed.
std::optional<Step> ReadyStepFor(const verify::Finding& finding, const model::Cluster& cluster) {
  const model::ObjectKey& key = finding.object.key;
  const auto* pod = key.kind == Kind::kPod ? cluster.Find<model::Pod>(key.ns, key.name) : nullptr;
  const auto field =
      std::ranges::find(finding.fields, "status.conditions[Ready].status", &verify::Field::path);
  if (pod == nullptr || field == finding.fields.end()) return std::nullopt;

  Ladder ladder(cluster);
  if (field->actual == verify::Value(std::string("False")) && pod->ready.holds()) {
    ladder.Add(Action::kMarkNotReady, key,
               "Nothing else will clear it, and until then it is counted as ready.");
  } else if (field->actual == verify::Value(std::string("True")) && pod->active() &&
             status::DeriveConditions(*pod).ready.holds) {
    ladder.Add(Action::kMarkReady, key,
               "A kubelet that has stopped hearing about its pods cannot be nudged.");
  }
  if (ladder.steps.empty()) return std::nullopt;
  return ladder.steps.front();
}

}  // namespace

std::vector<Step> NudgesFor(const verify::Finding& finding, const model::Cluster& cluster) {
  const verify::Rule* rule = verify::FindRule(finding.rule);
  if (finding.verdict != verify::Verdict::kWrong || IsBlocked(finding) || rule == nullptr ||
      !rule->nudge_helps) {
    return {};
  }
  Ladder ladder(cluster);
  const model::ObjectKey& key = finding.object.key;
  switch (key.kind) {
    case Kind::kPod:
      ladder.Add(Action::kAnnotate, key,
                 "It refreshes the kubelet's copy of the pod, so the kubelet sees the difference "
                 "and writes its own status again.");
      break;
    case Kind::kDeployment:
      ClimbForDeployment(finding, cluster, ladder);
      break;
    case Kind::kService:
    case Kind::kEndpoints:
    case Kind::kEndpointSlice:
      ClimbForBackends(finding, cluster, ladder);
      break;
    case Kind::kReplicaSet:
    case Kind::kReplicationController:
    case Kind::kDaemonSet:
    case Kind::kStatefulSet:
    case Kind::kJob:
    case Kind::kPodDisruptionBudget:
      ladder.Add(Action::kAnnotate, key,
                 IsLostEvent(finding) ? kFillsTheHole
                                      : "Any write to it makes its controller count again.");
      break;
    default:  // The controllers of nodes and autoscalers poll, so there is nothing to wake.
      break;
  }
  return std::move(ladder.steps);
}

std::string_view Name(Approach approach) {
  constexpr std::array<std::string_view, 3> kNames{"write", "blocked", "advice"};
  return kNames[static_cast<size_t>(approach)];
}

Remedy RemedyFor(const verify::Finding& finding, const model::Cluster& cluster, bool write_ready) {
  Remedy remedy{.finding = finding};
  if (finding.verdict != verify::Verdict::kWrong) return remedy;
  if (IsBlocked(finding)) {
    remedy.approach = Approach::kBlocked;
    return remedy;
  }
  remedy.steps = NudgesFor(finding, cluster);
  if (std::optional<Step> ready = ReadyStepFor(finding, cluster)) {
    remedy.needs_write_ready = !write_ready;
    if (write_ready) remedy.steps.push_back(std::move(*ready));
  }
  if (!remedy.steps.empty()) remedy.approach = Approach::kWrite;
  return remedy;
}

std::vector<Remedy> Plan(std::span<const verify::Finding> findings, const model::Cluster& cluster,
                         bool write_ready) {
  std::vector<Remedy> plan;
  for (const verify::Finding& finding : findings) {
    if (finding.verdict == verify::Verdict::kWrong) {
      plan.push_back(RemedyFor(finding, cluster, write_ready));
    }
  }
  std::ranges::stable_sort(
      plan, {}, [](const Remedy& remedy) { return verify::HopOf(remedy.finding.object.key.kind); });
  return plan;
}

}  // namespace truestatus::repair
