#include "repair/plan.h"

#include <algorithm>
#include <array>
#include <optional>

#include "status/pod.h"
#include "verify/chain.h"
#include "verify/nudge.h"
#include "verify/rules.h"

namespace truestatus::repair {
namespace {

// Tied to the version that the cluster holds. Empty if it holds none.
std::optional<Step> StepOn(const model::Cluster& cluster, Action action,
                           const model::ObjectKey& key, std::string why) {
  const model::Meta* meta = cluster.FindMeta(key);
  if (meta == nullptr || meta->uid.empty() || meta->resource_version == 0) return std::nullopt;
  return Step{action, {key, meta->uid}, meta->resource_version, std::move(why)};
}

bool IsBlocked(const verify::Finding& finding) {
  return finding.cause && finding.cause->blocks_nudge();
}

// The step that sets Ready to what the finding says it should be, where that could be allowed.
std::optional<Step> ReadyStepFor(const verify::Finding& finding, const model::Cluster& cluster) {
  const model::ObjectKey& key = finding.object.key;
  const auto* pod =
      key.kind == model::Pod::kKind ? cluster.Find<model::Pod>(key.ns, key.name) : nullptr;
  const auto field =
      std::ranges::find(finding.fields, "status.conditions[Ready].status", &verify::Field::path);
  if (pod == nullptr || field == finding.fields.end()) return std::nullopt;

  if (field->actual == verify::Value(std::string("False")) && pod->ready.holds()) {
    return StepOn(cluster, Action::kMarkNotReady, key,
                  "Nothing else will clear it, and until then it is counted as ready.");
  }
  if (field->actual == verify::Value(std::string("True")) && pod->active() &&
      status::DeriveConditions(*pod).ready.holds) {
    return StepOn(cluster, Action::kMarkReady, key,
                  "A kubelet that has stopped hearing about its pods cannot be nudged.");
  }
  return std::nullopt;
}

}  // namespace

std::vector<Step> NudgesFor(const verify::Finding& finding, const model::Cluster& cluster) {
  const model::Rule* rule = verify::FindRule(finding.rule);
  if (finding.verdict != verify::Verdict::kWrong || IsBlocked(finding) || rule == nullptr ||
      !rule->nudge_helps) {
    return {};
  }
  std::vector<Step> steps;
  for (const verify::Nudge& nudge :
       model::DescriptorOf(finding.object.key.kind).nudges(finding, cluster)) {
    const Action action = nudge.by_label ? Action::kLabel : Action::kAnnotate;
    if (auto step = StepOn(cluster, action, nudge.object, nudge.why)) steps.push_back(*step);
  }
  return steps;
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
