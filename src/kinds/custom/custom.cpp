#include "kinds/custom/custom.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "kinds/custom/members.h"
#include "kinds/describe.h"
#include "verify/chain.h"
#include "verify/edges.h"

namespace truestatus::kinds {
namespace {

std::string CustomGlance(const model::CustomResource& resource) {
  if (!resource.phase.empty()) return resource.phase.str();
  for (const char* type : {"Ready", "Available"}) {
    const model::Truth status = model::FindCondition(resource.conditions, type).status;
    if (status != model::Truth::kAbsent) return fmt::format("{}={}", type, model::Name(status));
  }
  return resource.has_status ? "see below" : "no status";
}

void AddCustomChildren(TreeBuilder& builder, TreeNode& branch, const model::ObjectKey& key,
                       const CustomRecount& recount) {
  const model::Cluster& cluster = builder.cluster();
  std::set<model::ObjectKey> children;
  for (const model::ObjectKey& owned : verify::AllOwnedBy(cluster, key))
    children.insert(verify::UnitOf(cluster, owned));
  for (const auto& group : recount.members) children.insert(group.begin(), group.end());
  std::vector<status::Share> pods;
  std::vector<explain::Member> retired;
  // From the top, so that what another child shows is not shown twice.
  std::vector<model::ObjectKey> by_height(children.begin(), children.end());
  std::ranges::stable_sort(by_height, std::greater(), [](const model::ObjectKey& child) {
    return verify::HopOf(child.kind) + (child.kind->custom ? 9 : 0);
  });
  for (const model::ObjectKey& child : by_height) {
    const model::Meta* meta = cluster.FindMeta(child);
    if (meta == nullptr ||
        (meta->owner.uid != cluster.FindMeta(key)->uid && builder.Shows(child)) ||
        (child.kind->custom && builder.Shows(child)))
      continue;
    if (child.kind == model::Pod::kKind) {
      pods.push_back({cluster.Find<model::Pod>(child.ns, child.name)});
      continue;
    }
    TreeNode below = explain::BuildTree(builder, child);
    if (child.ns != key.ns) below.label += " in " + child.ns.str();
    if (builder.folds() && cluster.table(child.kind).ScaleOf(child) == 0 &&
        below.children.empty() && below.verdict() <= verify::Verdict::kUnknown) {
      retired.push_back({child});
    } else {
      branch.children.push_back(std::move(below));
    }
  }
  explain::AddPods(builder, branch, pods);
  explain::AddFold(branch, std::move(retired), "workload", "scaled to 0");
}

// The tree shows such a field by itself.
bool IsDisputed(const TreeNode& branch, const std::string& path) {
  return branch.judgement &&
         std::ranges::any_of(branch.judgement->findings, [&](const verify::Finding& finding) {
           return std::ranges::count(finding.fields, path, &verify::Field::path) > 0;
         });
}

TreeNode ExplainCustom(TreeBuilder& builder, const model::ObjectKey& key) {
  const model::CustomResource& resource = *builder.cluster().FindCustom(key);
  const Definition& definition = DefinitionOf(key.kind);
  const CustomRecount& recount = Derived<RecountCustom>(resource, builder.facts());
  TreeNode branch = builder.Start(key);
  branch.reported = CustomGlance(resource);
  for (const model::Condition& condition : resource.conditions) {
    std::string note = fmt::format("{}={}", condition.type.view(), model::Name(condition.status));
    if (!condition.reason.empty()) note += fmt::format(" ({})", condition.reason.view());
    branch.notes.push_back(condition.message.empty() ? note
                                                     : note + ": " + condition.message.str());
  }
  for (size_t at = 0; at < recount.counts.size(); ++at) {
    const FieldRecount& count = recount.counts[at];
    if (!count.range || IsDisputed(branch, definition.counts[at].path)) continue;
    branch.children.push_back({.part = explain::Part::kResource,
                               .label = definition.counts[at].path,
                               .reported = std::to_string(count.reported),
                               .actual = std::to_string(count.actual())});
  }
  AddCustomChildren(builder, branch, key, recount);
  // What a phase should be is the operator's own affair.
  if (branch.verdict() == verify::Verdict::kUnknown) branch.actual = explain::kCannotTell;
  return branch;
}

}  // namespace

model::Descriptor DescribeCustom(model::Kind kind) {
  const Definition& definition = DefinitionOf(kind);
  model::Descriptor descriptor{
      .kind = kind,
      .new_table = [] { return std::make_unique<model::TableOf<model::CustomResource>>(); },
      .read =
          [kind](const Value& object, model::Meta meta) {
            model::CustomResource resource{std::move(meta), kind};
            ReadCustom(object, resource);
            return model::Object(std::move(resource));
          },
      .captured = CapturedBy(definition),
      .judge = JudgeCustom,
      .explain = ExplainCustom,
      .standing = StandingOfCustom,
      .nudges = definition.nudge ? AnnotateItself : NoNudges,
      .effect = [](const auto& /*key*/, const auto& /*wrong*/,
                   const auto& /*cluster*/) { return "takes its status from it"; },
      .controller = definition.controller.empty() ? Lowercase(kind->name) + " operator"
                                                  : definition.controller,
      .definition = definition.json};
  for (size_t group = 0; group < definition.children.size(); ++group) {
    descriptor.edges.push_back(
        {.relation = Relation::kOwnLookup,
         .to = definition.children[group].kind,
         .down =
             [group](const model::Cluster& cluster, const model::ObjectKey& key) {
               return MembersOf(DefinitionOf(key.kind), group, key, cluster);
             },
         .up =
             [group, kind](const model::Cluster& cluster, const model::ObjectKey& key) {
               return OwnersOfMember(DefinitionOf(kind), group, kind, key, cluster);
             }});
  }
  return descriptor;
}

}  // namespace truestatus::kinds
