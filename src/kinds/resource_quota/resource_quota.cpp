#include "kinds/resource_quota/resource_quota.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "base/text.h"
#include "kinds/daemon_set/daemon_set.h"
#include "kinds/describe.h"
#include "kinds/job/job.h"
#include "kinds/replica_set.h"
#include "kinds/stateful_set/stateful_set.h"
#include "status/quota.h"
#include "status/refusal.h"
#include "verify/tally.h"

namespace truestatus::kinds {
namespace {

using model::ResourceQuota;

constexpr std::string_view kQuotaStatusWrong = "resourcequota-status-wrong";
constexpr Seconds kQuotaRecountEvery{300};
// What the controller hears of, it puts right at once. The rest waits for the recount.
constexpr Seconds kQuotaLag{5};

model::ResourceList ReadResourceList(const Value& amounts) {
  model::ResourceList list;
  amounts.ForEachMember([&](std::string_view resource, const Value& text) {
    if (const std::optional<Quantity> amount = ParseQuantity(text.Text()))
      list.emplace(resource, *amount);
  });
  return list;
}

void ReadResourceQuota(const Value& object, ResourceQuota& quota) {
  const Value spec = object["spec"];
  const Value status = object["status"];
  quota.hard = ReadResourceList(status["hard"]);
  quota.used = ReadResourceList(status["used"]);
  quota.spec_hard = ReadResourceList(spec["hard"]);
  quota.whole = spec && status && quota.meta.created;
  spec["scopes"].ForEach([&](const Value& scope) {
    quota.scopes.push_back({scope.Name(), model::Operator::kExists});
  });
  spec["scopeSelector"]["matchExpressions"].ForEach([&](const Value& expression) {
    quota.scopes.emplace_back(decode::ReadRequirement(expression)).key =
        expression["scopeName"].Name();
  });
}

// A count is a number, so that an error which stays the same is known for one disagreement.
verify::Value AmountValue(const model::ResourceList& list, const std::string& resource) {
  const auto found = list.find(resource);
  if (found == list.end()) return {};
  const std::string text = status::AmountText(resource, found->second);
  const bool counts =
      !resource.ends_with("cpu") && !resource.ends_with("memory") && !resource.ends_with("storage");
  const std::optional<int64_t> number = counts ? ParseInteger(text) : std::nullopt;
  return number ? verify::Value(*number) : text;
}

// Adds each of `resources` on which the two lists differ.
void CompareLists(std::string_view list, const model::ResourceList& said,
                  const model::ResourceList& actual, const model::ResourceList& resources,
                  Finding& finding, Inquiry& inquiry) {
  for (const auto& [resource, amount] : resources) {
    const verify::Field field{fmt::format("status.{}[{}]", list, resource),
                              AmountValue(said, resource), AmountValue(actual, resource)};
    inquiry.Compared(field);
    if (field.reported != field.actual) finding.fields.push_back(field);
    if (field.reported == field.actual || finding.fields.size() > 1) continue;
    finding.summary = fmt::format("says {} {}={}, but it should be {}", list, resource,
                                  verify::ToText(field.reported), verify::ToText(field.actual));
  }
}

// Returns whether they agree.
bool CheckHard(const ResourceQuota& quota, Inquiry& inquiry) {
  Finding finding{
      .rule = kQuotaStatusWrong,
      .blame = {verify::ControllerOf(ResourceQuota::kKind)},
      .evidence = {"admission goes by status.hard, which is not what spec.hard says"},
      .advice =
          "The controller manager is stopped, or reads through an API server whose cache is stale; "
          "`truestatus caches` tells which. An annotation does not wake this controller."};
  model::ResourceList resources = quota.hard;
  resources.insert(quota.spec_hard.begin(), quota.spec_hard.end());
  CompareLists("hard", quota.hard, quota.spec_hard, resources, finding, inquiry);
  if (finding.fields.empty()) return true;
  inquiry.Report(std::move(finding),
                 {inquiry.LastWrite(quota.meta), quota.meta.spec_written || quota.hard.empty()});
  return false;
}

// The workloads that are short of pods only because `used` is too high.
std::vector<verify::Affected> RefusedInVain(const ResourceQuota& quota, const Inquiry& inquiry) {
  std::vector<verify::Affected> refused;
  const auto add = [&]<typename T>(std::span<const T* const> workloads, const auto& is_short) {
    for (const T* workload : workloads) {
      if (!is_short(*workload)) continue;
      const auto found =
          status::FindCreateRefusal(workload->meta, workload->conditions, inquiry.facts());
      if (found && found->outdated.empty() && quota.meta.name == found->refusal.name &&
          !status::FalseUsageBehind(found->refusal, quota.meta.ns, inquiry.facts()).empty()) {
        refused.push_back(
            {{model::KeyOf(*workload), workload->meta.uid}, "has its next pod refused"});
      }
    }
  };
  const auto below_size = [](const auto& set) { return set.status.replicas < set.replicas; };
  const model::Cluster& cluster = inquiry.cluster();
  add(cluster.In<ReplicaSet>(quota.meta.ns), below_size);
  add(cluster.In<ReplicationController>(quota.meta.ns), below_size);
  add(cluster.In<StatefulSet>(quota.meta.ns), below_size);
  add(cluster.In<DaemonSet>(quota.meta.ns),
      [](const DaemonSet& set) { return set.status.current < set.status.desired; });
  add(cluster.In<Job>(quota.meta.ns),
      [](const Job& job) { return FinalCondition(job) == nullptr; });
  std::ranges::sort(refused, std::less(),
                    [](const verify::Affected& one) { return one.object.key; });
  return refused;
}

// kubernetes#117676. The model does not tell spec.scopes from a selector that says the same.
bool MayCountNothing(const ResourceQuota& quota, std::optional<int> minor) {
  constexpr int kFirstFixedMinor = 28;
  return minor.value_or(0) < kFirstFixedMinor &&
         std::ranges::any_of(quota.scopes, [](const model::Requirement& scope) {
           return scope.key == "PriorityClass" && scope.op == model::Operator::kExists;
         });
}

void CheckUsed(const ResourceQuota& quota, const QuotaRecount& recount, Inquiry& inquiry) {
  Finding finding{.rule = kQuotaStatusWrong,
                  .blame = {verify::ControllerOf(ResourceQuota::kKind)},
                  .advice =
                      "Its controller recounts every five minutes, and no annotation makes it do "
                      "so sooner; a change of spec.hard does. If it stays wrong, run `truestatus "
                      "caches`, and then restart the controller manager."};
  CompareLists("used", quota.used, recount.used, recount.used, finding, inquiry);
  if (finding.fields.empty()) return;
  const bool too_low = std::ranges::any_of(recount.used, [&](const auto& actual) {
    return quota.used.at(actual.first) < actual.second;
  });
  finding.evidence = {
      too_low ? "the objects in its namespace add up to more, so it admits what it should refuse"
              : "the objects in its namespace add up to less; a create that fails is charged until "
                "the next recount"};
  if (too_low && MayCountNothing(quota, inquiry.context().minor)) {
    finding.advice =
        "Before 1.28, the controller may count nothing if spec.scopes has PriorityClass "
        "(kubernetes#117676). If so, make the quota anew with that scope only in "
        "spec.scopeSelector. If not: " +
        finding.advice;
  }
  finding.affects = RefusedInVain(quota, inquiry);
  // What was deleted or never stored has left no date.
  inquiry.Report(std::move(finding),
                 {.since = std::max(inquiry.LastWrite(quota.meta), recount.changed),
                  .dated = too_low,
                  .resync = kQuotaRecountEvery,
                  .longest_settling = kQuotaLag});
}

void JudgeQuota(const ResourceQuota& quota, Inquiry& inquiry) {
  if (!quota.whole)
    return inquiry.CannotTell(
        {"ResourceQuota", quota.meta.ns.str(), "partial", "one has no spec or no status"});
  if (!CheckHard(quota, inquiry)) return;
  const QuotaRecount& recount = Derived<RecountQuota>(quota, inquiry.facts());
  inquiry.WakeAt(recount.changes_at);
  for (const model::Kind kind : recount.lacking) {
    recount.used.empty() ? inquiry.CannotTellWithout(kind) : inquiry.Lacks(kind);
  }
  if (!recount.unchecked.empty())
    inquiry.Note({"", "", "partial", "what quotas have used of " + NameSome(recount.unchecked)});
  CheckUsed(quota, recount, inquiry);
}

TreeNode ExplainQuota(TreeBuilder& builder, const ResourceQuota& quota) {
  TreeNode branch = builder.Start(model::KeyOf(quota));
  std::vector<std::string> scopes;
  for (const model::Requirement& scope : quota.scopes) scopes.push_back(scope.key.str());
  branch.remark = Join(scopes, ", ");
  const QuotaRecount& recount = Derived<RecountQuota>(quota, builder.facts());
  for (const auto& limit : quota.hard) {
    const auto of_hard = [&](const model::ResourceList& used) {
      const auto& [resource, hard] = limit;
      if (!used.contains(resource) || !quota.whole) return std::string(explain::kCannotTell);
      return fmt::format("{} of {}", status::AmountText(resource, used.at(resource)),
                         status::AmountText(resource, hard));
    };
    branch.children.push_back({.part = explain::Part::kResource,
                               .label = limit.first,
                               .reported = of_hard(quota.used),
                               .actual = of_hard(recount.used)});
  }
  const auto glance = [&](const model::ResourceList& truth) {
    const auto full = std::ranges::count_if(quota.used, [&](const auto& said) {
      const auto& [resource, used] = said;
      return (truth.contains(resource) ? truth.at(resource) : used) >=
             model::AmountOf(quota.hard, resource);
    });
    return full == 0 ? "has room" : fmt::format("{} of {} full", full, quota.hard.size());
  };
  branch.reported = glance({});
  TreeBuilder::Settle(branch, glance(recount.used));
  return branch;
}

bool QuotaCounts(const model::Cluster& cluster, const model::ObjectKey& key, model::Kind kind) {
  const auto* quota = cluster.Find<ResourceQuota>(key.ns, key.name);
  return quota != nullptr && std::ranges::any_of(quota->used, [&](const auto& used) {
           return KindCountedBy(used.first) == kind;
         });
}

}  // namespace

model::Descriptor DescribeResourceQuota() {
  Edges edges;
  for (const model::Kind kind : KindsUnderQuota()) {
    edges.push_back({.relation = Relation::kNeighbours,
                     .to = kind,
                     .role = Role::kFact,
                     .applies = QuotaCounts});
  }
  return Describe<ResourceQuota>(
      {.read = ReadResourceQuota,
       .captured = R"({
  "spec": {"hard": 1, "scopes": 1, "scopeSelector": 1}, "status": {"hard": 1, "used": 1}})",
       .shape = Shape{.marks = {"spec.hard"}}},
      {.edges = edges,
       .rules = Rules{{kQuotaStatusWrong,
                       "A quota's limits or usage are not those of its spec and its objects",
                       kNoNudgeHelps}},
       .judge = JudgeQuota,
       .explain = ExplainQuota,
       .standing = kOnceItExists,
       .nudges = NoNudges,
       .effect = kNoEffect});
}

}  // namespace truestatus::kinds
