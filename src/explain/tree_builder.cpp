#include "explain/tree_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "model/descriptor.h"
#include "verify/causes.h"
#include "verify/chain.h"
#include "verify/context.h"

namespace truestatus::explain {
namespace {

using verify::Verdict;

verify::Options KeepingDerivations(verify::Options options) {
  options.keep_derivations = true;
  return options;
}

bool IsDisputed(const TreeNode& branch) {
  return branch.judgement &&
         (branch.verdict() > Verdict::kUnknown || branch.judgement->ignored > 0);
}

}  // namespace

Doubt DoubtBelow(const TreeNode& branch) {
  Doubt doubt;
  Walk(branch, [&](const TreeNode& below) {
    if (&below == &branch || !below.judgement) return;
    // A node or a volume that cannot be judged takes nothing from a count of pods.
    const model::Kind kind = below.judgement->object.key.kind;
    const bool counted = kind != model::Node::kKind && !kind->optional;
    doubt.disputed = doubt.disputed || IsDisputed(below);
    doubt.unknown = doubt.unknown || (below.verdict() == Verdict::kUnknown && counted);
  });
  return doubt;
}

TreeBuilder::TreeBuilder(const Subject& subject, bool fold)
    : options_(KeepingDerivations(subject.options)),
      sightings_(subject.sightings),
      judge_(subject.cluster, options_,
             options_.now_source == verify::NowSource::kServer ? &sightings_ : nullptr),
      facts_(judge_.context().FactsAt(options_.now, status::View::kCorrected)),
      fold_(fold) {}

const std::vector<verify::Judgement>& TreeBuilder::JudgementsOf(const model::ObjectKey& unit) {
  const auto [entry, added] = by_unit_.try_emplace(unit);
  if (added) entry->second = judge_(unit).objects;
  return entry->second;
}

TreeNode TreeBuilder::Start(const model::ObjectKey& key) {
  TreeNode branch{.label = key.str()};
  for (const verify::Judgement& judgement : JudgementsOf(verify::UnitOf(cluster(), key))) {
    if (judgement.object.key != key) continue;
    shown_.emplace(key, &judgement);
    branch.judgement = judgement;
  }
  const model::Meta* meta = cluster().FindMeta(key);
  if (meta != nullptr && meta->deleting() && key.kind != model::Pod::kKind) {
    branch.notes.emplace_back("it is being deleted");
  }
  return branch;
}

void TreeBuilder::Settle(TreeNode& branch, std::string recounted, Doubt doubt) {
  const Doubt below = DoubtBelow(branch);
  const bool unjudged = branch.judgement && branch.verdict() == Verdict::kUnknown;
  if ((doubt.disputed || below.disputed || IsDisputed(branch)) && !unjudged) {
    branch.actual = std::move(recounted);
  } else {
    branch.actual = doubt.unknown || below.unknown || unjudged ? kCannotTell : branch.reported;
  }
}

Explanation TreeBuilder::Finish(const model::ObjectKey& object, TreeNode root) && {
  Explanation explanation{.object = {object, cluster().FindMeta(object)->uid},
                          .now = options_.now,
                          .now_source = options_.now_source,
                          .root = std::move(root)};
  std::map<model::Gap, size_t> gaps;
  for (const auto& [key, judgement] : shown_) {
    explanation.verdict = std::max(explanation.verdict, judgement->verdict);
    if (judgement->verdict != Verdict::kUnknown) ++explanation.judged;
    explanation.ignored += judgement->ignored;
    std::ranges::copy(judgement->findings, std::back_inserter(explanation.findings));
    for (const model::Gap& gap : judgement->gaps)
      gaps[{gap.kind, gap.ns, gap.reason, gap.detail}] += gap.count;
  }
  for (const verify::Outage& outage : verify::FindOutages(judge_.context())) {
    const bool told = std::ranges::any_of(explanation.findings, [&](const auto& finding) {
      return finding.cause && finding.cause->kind == outage.cause.kind;
    });
    if (!told) explanation.root.notes.push_back(outage.cause.summary + ". " + outage.cause.remedy);
  }
  if (model::FindAhead(cluster().stale_caches) != nullptr) {
    gaps[{.reason = "failed", .detail = "the lists came from caches that are ahead of etcd"}] = 0;
    explanation.verdict = std::max(explanation.verdict, Verdict::kUnknown);
  }
  if (shown_.empty()) explanation.verdict = Verdict::kUnknown;
  for (const auto& [gap, count] : gaps) explanation.gaps.emplace_back(gap).count = count;
  std::ranges::stable_sort(explanation.findings, [](const auto& one, const auto& other) {
    return one.verdict != other.verdict ? one.verdict > other.verdict
                                        : one.object.key < other.object.key;
  });
  return explanation;
}

TreeNode BuildTree(TreeBuilder& builder, const model::ObjectKey& key) {
  return key.kind->judged ? model::DescriptorOf(key.kind).explain(builder, key)
                          : builder.Start(key);
}

TreeNode BuildTreeIfFound(TreeBuilder& builder, const model::ObjectKey& key) {
  if (builder.cluster().FindMeta(key) != nullptr) return BuildTree(builder, key);
  return {.label = key.str(),
          .remark = builder.facts().Lists(key.kind, key.ns) ? "not found" : "not read"};
}

void AddFold(TreeNode& parent, std::vector<Member> members, std::string_view noun,
             std::string remark) {
  if (members.empty()) return;
  const size_t count = members.size();
  parent.children.push_back({.part = Part::kFold,
                             .label = Count(static_cast<int64_t>(count), noun),
                             .remark = std::move(remark),
                             .count = count,
                             .members = std::move(members)});
}

void NoteCondition(TreeNode& branch, const model::Condition& condition) {
  branch.notes.push_back(fmt::format("{}: {}", condition.reason.view(), condition.message.view()));
}

Explanation Explain(const Subject& subject, const model::ObjectKey& object, bool fold) {
  TreeBuilder builder(subject, fold);
  TreeNode root = BuildTree(builder, object);
  return std::move(builder).Finish(object, std::move(root));
}

void Walk(const TreeNode& branch, const std::function<void(const TreeNode&)>& visit) {
  visit(branch);
  for (const TreeNode& child : branch.children) Walk(child, visit);
}

}  // namespace truestatus::explain
