#include <algorithm>
#include <cstdlib>
#include <unordered_set>

#include "base/text.h"
#include "kinds/custom/custom.h"
#include "kinds/custom/members.h"
#include "status/counting.h"

namespace truestatus::kinds {
namespace {

class CustomCounter {
 public:
  CustomCounter(const model::CustomResource& resource, const status::Facts& facts)
      : resource_(resource),
        definition_(DefinitionOf(resource.kind)),
        facts_(facts),
        min_ready_(MinReadyOf(resource)) {}

  CustomRecount Run() && {
    for (size_t group = 0; group < definition_.children.size(); ++group) Gather(group);
    for (const CountedField& field : definition_.counts)
      recount_.counts.push_back(CountField(field));
    return std::move(recount_);
  }

 private:
  void Gather(size_t group) {
    const ChildGroup& children = definition_.children[group];
    std::vector<model::ObjectKey> members =
        MembersOf(definition_, group, model::KeyOf(resource_), facts_.cluster);
    std::erase_if(members, [&](const model::ObjectKey& member) {
      const bool orphan = children.of && !Related(member, group, *children.of);
      return orphan || !Holds(children.where, About(member, group));
    });
    std::ranges::sort(members, std::less());
    for (const model::ObjectKey& member : members) {
      if (member.kind != model::Pod::kKind || min_ready_ == Seconds{0}) break;
      status::Share share{facts_.cluster.Find<model::Pod>(member.ns, member.name)};
      status::CountReadiness(share, min_ready_, facts_);
      recount_.changes_at =
          model::Earliest(recount_.changes_at, status::NextAvailable({&share, 1}));
    }
    held_.emplace_back(members.begin(), members.end());
    recount_.members.push_back(std::move(members));
  }

  // The member's owner if its group is `of` the other, or else its namesake there.
  std::optional<model::ObjectKey> Related(const model::ObjectKey& member, size_t group,
                                          size_t other) const {
    const bool owner = definition_.children[group].of == other;
    const model::ObjectKey key{definition_.children[other].kind, member.ns,
                               owner ? facts_.cluster.FindMeta(member)->owner.name : member.name};
    return held_[other].contains(key) ? std::optional(key) : std::nullopt;
  }

  Evaluate About(const model::ObjectKey& member, size_t group) {
    return [this, &member, group](const Operand& operand) -> std::string {
      if (operand.type == Operand::Type::kField) return std::string(resource_.fields[operand.text]);
      if (operand.type == Operand::Type::kMember)
        return MemberField(member, operand.text, min_ready_, facts_);
      const size_t other =
          std::ranges::find(definition_.children, operand.group, &ChildGroup::name) -
          definition_.children.begin();
      consulted_.insert(other);
      const std::optional<model::ObjectKey> related = Related(member, group, other);
      return related ? MemberField(*related, operand.text, min_ready_, facts_) : "";
    };
  }

  // None at all, in a list that may be partial, says nothing against a count.
  bool Shows(size_t group, int64_t reported) {
    const ChildGroup& children = definition_.children[group];
    const model::Symbol& ns = resource_.meta.ns;
    const bool proven = facts_.Proves(children.kind, ns);
    const bool by_uid = children.label.empty() && !children.of;
    const bool shown = facts_.ListsAll(children.kind, ns) &&
                       (!by_uid || !resource_.meta.uid.empty()) &&
                       (proven || reported == 0 || !recount_.members[group].empty());
    if (!shown && std::ranges::count(recount_.lacking, children.kind) == 0)
      recount_.lacking.push_back(children.kind);
    return shown && (!children.of || Shows(*children.of, reported));
  }

  static int64_t Amount(const Operand& amount, const Evaluate& evaluate) {
    const std::string text =
        amount.type == Operand::Type::kLiteral ? amount.text : evaluate(amount);
    return status::Saturated(ParseInteger(text).value_or(0));
  }

  FieldRecount CountField(const CountedField& field) {
    const Evaluate own = [this](const Operand& operand) {
      return std::string(resource_.fields[operand.text]);
    };
    FieldRecount recount{.reported = Amount({Operand::Type::kField, field.path}, own)};
    const std::string_view said = resource_.fields[field.path];
    bool shown = said.empty() || ParseInteger(said);
    int64_t least_error = INT64_MAX;
    for (const WayToCount& way : field.ways) {
      if (!Holds(way.when, own)) continue;
      int64_t sum = way.of ? 0 : Amount(way.amount, own);
      std::vector<model::ObjectKey> counted;
      consulted_.clear();
      if (way.of) {
        consulted_.insert(*way.of);
        for (const model::ObjectKey& member : recount_.members[*way.of]) {
          if (!Holds(way.where, About(member, *way.of))) continue;
          sum += Amount(way.amount, About(member, *way.of));
          counted.push_back(member);
        }
        if (const int64_t error = std::abs(sum - recount.reported); error < least_error) {
          least_error = error;
          recount.way = &way;
          recount.counted = std::move(counted);
        }
      }
      for (const size_t group : consulted_) shown = Shows(group, recount.reported) && shown;
      const auto [least, most] = recount.range.value_or(std::pair(sum, sum));
      recount.range = {std::min(least, sum), std::max(most, sum)};
    }
    if (!shown) recount.range.reset();
    return recount;
  }

  const model::CustomResource& resource_;
  const Definition& definition_;
  const status::Facts& facts_;
  Seconds min_ready_;
  std::vector<std::unordered_set<model::ObjectKey>> held_;  // As recount_.members.
  std::unordered_set<size_t> consulted_;  // The groups that the present way to count has read.
  CustomRecount recount_;
};

}  // namespace

Seconds MinReadyOf(const model::CustomResource& resource) {
  const std::string_view seconds = resource.fields[DefinitionOf(resource.kind).min_ready];
  return Seconds{std::clamp<int64_t>(ParseInteger(seconds).value_or(0), 0, INT32_MAX)};
}

CustomRecount RecountCustom(const model::CustomResource& resource, const status::Facts& facts) {
  return CustomCounter(resource, facts).Run();
}

bool Holds(const Tests& tests, const model::CustomResource& resource,
           const CustomRecount* recount) {
  const std::vector<CountedField>& counts = DefinitionOf(resource.kind).counts;
  const std::vector<ChildGroup>& groups = DefinitionOf(resource.kind).children;
  return Holds(tests, [&](const Operand& operand) {
    if (recount != nullptr && operand.type == Operand::Type::kSize) {
      const auto group = std::ranges::find(groups, operand.group, &ChildGroup::name);
      return std::to_string(recount->members[group - groups.begin()].size());
    }
    const auto count = std::ranges::find(counts, operand.text, &CountedField::path);
    if (recount == nullptr || count == counts.end())
      return std::string(resource.fields[operand.text]);
    return std::to_string(recount->counts[count - counts.begin()].actual());
  });
}

}  // namespace truestatus::kinds
