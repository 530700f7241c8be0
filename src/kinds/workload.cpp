#include "kinds/workload.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>

#include "base/text.h"
#include "kinds/describe.h"
#include "status/counting.h"

namespace truestatus::kinds {

int32_t Resolve(IntOrPercent amount, int32_t whole, Rounding rounding) {
  if (!amount.percent) return amount.value;
  return status::Saturated((int64_t{amount.value} * whole + (rounding == Rounding::kUp ? 99 : 0)) /
                           100);
}

std::optional<IntOrPercent> ReadIntOrPercent(const Value& value) {
  if (!value) return std::nullopt;
  std::string_view text = value.PeekText();
  if (!text.ends_with('%')) return IntOrPercent{value.Count(), false};
  text.remove_suffix(1);
  const int64_t percent = ParseInteger(text).value_or(-1);
  if (percent < 0 || !std::in_range<int32_t>(percent)) value.Reject("a number or a percentage");
  return IntOrPercent{static_cast<int32_t>(percent), true};
}

Strategy ReadStrategy(const Value& strategy) {
  using enum Strategy;
  return decode::Choose(strategy["type"], {{"Recreate", kRecreate}, {"OnDelete", kOnDelete}},
                        kRollingUpdate);
}

void ReadWorkload(const Value& spec, const Value& status, Workload& workload) {
  const Value pod_template = spec["template"];
  workload.selector = decode::ReadSelector(spec["selector"]);
  workload.pod_template = {decode::DigestOf(pod_template),
                           decode::ReadLabels(pod_template["metadata"]["labels"])};
  workload.min_ready = Seconds{spec["minReadySeconds"].Count()};
  workload.observed_generation = status["observedGeneration"].Count();
  workload.conditions = decode::ReadConditions(status["conditions"], workload.meta);
}

int32_t CountServing(std::span<const status::Share> shares, status::Counter counter) {
  return static_cast<int32_t>(std::ranges::count_if(shares, [&](const status::Share& share) {
    return share.in(counter) && share.pod->ready.holds();
  }));
}

std::string ShowsReady(int32_t ready, int32_t wanted) {
  return fmt::format("shows {}/{}", ready, wanted);
}

std::string CountsText(int32_t wanted, int32_t available, int32_t ready, int64_t old) {
  std::string text = fmt::format("{}/{} available", available, wanted);
  if (ready != available) text += fmt::format(", {} ready", ready);
  if (old > 0) text += fmt::format(", {} old", old);
  return text;
}

TreeNode StartWorkload(TreeBuilder& builder, model::Kind kind, const Workload& workload) {
  TreeNode branch = builder.Start({kind, workload.meta.ns, workload.meta.name});
  if (workload.observed_generation < workload.meta.generation) {
    branch.notes.push_back(fmt::format("its controller has not reported on generation {} yet",
                                       workload.meta.generation));
  }
  return branch;
}

int32_t Existing(const TreeBuilder& builder, const model::Meta& owner, int32_t reported,
                 int32_t found) {
  return builder.facts().Proves(model::Pod::kKind, owner.ns) ? found : std::max(reported, found);
}

TreeNode* AddMissing(TreeBuilder& builder, TreeNode& parent, const Workload& owner, int32_t wanted,
                     int32_t existing) {
  if (wanted <= existing || owner.meta.deleting()) return nullptr;
  const int32_t count = wanted - existing;
  return &parent.children.emplace_back(
      TreeNode{.part = explain::Part::kMissing,
               .label = Count(count, "missing pod"),
               .reason = explain::WhyNotCreated(owner.meta, owner.conditions, builder.facts()),
               .count = static_cast<size_t>(count)});
}

void NoteStrategy(TreeNode& branch, Strategy strategy, bool has_old_pods) {
  if (strategy == Strategy::kOnDelete && has_old_pods) {
    branch.notes.emplace_back("its strategy is OnDelete: an old pod stays until you delete it");
  }
}

}  // namespace truestatus::kinds
