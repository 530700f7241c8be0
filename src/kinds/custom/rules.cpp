#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "kinds/custom/custom.h"
#include "kinds/describe.h"
#include "verify/chain.h"
#include "verify/rules.h"
#include "verify/tally.h"

namespace truestatus::kinds {
namespace {

using model::CustomResource;

// A check waits no longer than this on top of the grace.
constexpr Seconds kLongestOperatorWait{30};

verify::Dating WithDelay(verify::Dating dating, Seconds delay) {
  (delay > kLongestOperatorWait ? dating.resync : dating.allowance) = delay;
  return dating;
}

// Returns whether the status is of the present spec.
bool CheckCustomObserved(const CustomResource& resource, Inquiry& inquiry) {
  const int64_t observed = resource.observed_generation.value_or(0);
  // A hash that happens to be all digits is far above any generation.
  if (observed <= 0 || observed >= resource.meta.generation) return true;
  const verify::Field field{DefinitionOf(resource.kind).observed_generation, observed,
                            int64_t{resource.meta.generation}};
  inquiry.Compared(field);
  const model::Stamp since = inquiry.LastWrite(resource.meta);
  const verify::Context& context = inquiry.context();
  // With no time of its own, a dump shows how anything looks just after a change.
  if (context.options.now_source == verify::NowSource::kNewestEvent &&
      (!since || context.IsFresh(since)))
    return false;
  inquiry.Report(
      {.rule = verify::rule::kSpecNotObserved,
       .summary = "has a new spec that its operator has not taken up",
       .fields = {field},
       .blame = {verify::ControllerOf(resource.kind)},
       .evidence = {fmt::format("its spec is generation {}, and its status is of generation {}",
                                resource.meta.generation, observed)},
       .advice = "See whether its operator runs, and what its log says. Some note a generation "
                 "only once they are done with it."},
      WithDelay({.since = since,
                 .dated = static_cast<bool>(resource.meta.spec_written),
                 .unproven = true},
                DefinitionOf(resource.kind).delay));
  return false;
}

std::string CountedEvidence(const Definition& definition, const CustomRecount& recount, size_t at) {
  const std::string& path = definition.counts[at].path;
  const FieldRecount& count = recount.counts[at];
  if (count.way == nullptr) return path + " follows from its own fields";
  std::vector<std::string> tests;
  for (const Test& test : count.way->where) tests.push_back(test.text);
  std::vector<std::string> names;
  for (const model::ObjectKey& member : count.counted) names.push_back(member.name.str());
  const size_t group = *count.way->of;
  const std::string whom =
      definition.children[group].name + (tests.empty() ? "" : " (" + Join(tests, "; ") + ")");
  if (count.way->amount.type != Operand::Type::kLiteral) {
    return fmt::format("{} adds up {} over its {}: {}", path, count.way->amount.text, whom,
                       names.empty() ? "there are none" : NameSome(names));
  }
  return fmt::format("{} counts its {}: {} of {}{}", path, whom, names.size(),
                     recount.members[group].size(), names.empty() ? "" : ", " + NameSome(names));
}

// A child that was deleted, or that wrote a lower count of its own, has left no date.
bool IsMiscountDated(const FieldRecount& count, const CustomRecount& recount,
                     const CustomResource& resource, const Inquiry& inquiry) {
  if (count.way == nullptr) return static_cast<bool>(resource.meta.spec_written);
  if (count.reported < count.actual()) return true;
  const std::vector<model::ObjectKey>& members = recount.members[*count.way->of];
  if (count.way->amount.type == Operand::Type::kLiteral)
    return std::ssize(members) >= count.reported;
  return !members.empty() && std::ranges::all_of(members, [&](const model::ObjectKey& member) {
    return static_cast<bool>(inquiry.cluster().FindMeta(member)->spec_written);
  });
}

// Heartbeats and a crash loop write all the time, and change nothing that a definition reads.
model::Stamp LastChangeOf(const model::ObjectKey& key, const model::Meta& meta, Seconds min_ready,
                          const Inquiry& inquiry) {
  const model::Cluster& cluster = inquiry.cluster();
  const model::Stamp came_or_went = std::max(meta.created, meta.deleted);
  if (key.kind == model::Node::kKind)
    return std::max(came_or_went, cluster.FindNode(key.name)->ready.since);
  if (key.kind != model::Pod::kKind) return inquiry.LastWrite(meta);
  const model::Pod& pod = *cluster.Find<model::Pod>(key.ns, key.name);
  const bool loops = !pod.ready.holds() && !pod.terminal() &&
                     std::ranges::any_of(pod.containers, [](const auto& container) {
                       return container.restart_count > 0;
                     });
  if (loops) return std::max(came_or_went, pod.ready.since);
  const model::Stamp available = pod.ready.since.After(min_ready);
  return std::max(inquiry.LastWrite(meta), available <= inquiry.now() ? available : model::Stamp());
}

model::Stamp LastWriteBelow(const CustomResource& resource, const Inquiry& inquiry) {
  model::Stamp newest;
  for (const model::ObjectKey& fact :
       verify::FactsBehind(inquiry.cluster(), model::KeyOf(resource))) {
    const model::Meta* meta = inquiry.cluster().FindMeta(fact);
    if (meta == nullptr || fact.kind == model::Lease::kKind) continue;
    newest = std::max(newest, LastChangeOf(fact, *meta, MinReadyOf(resource), inquiry));
  }
  return newest;
}

void CheckDerived(const CustomResource& resource, Inquiry& inquiry) {
  const Definition& definition = DefinitionOf(resource.kind);
  const CustomRecount& recount = Derived<RecountCustom>(resource, inquiry.facts());
  inquiry.WakeAt(recount.changes_at);
  for (const model::Kind kind : recount.lacking) {
    const bool some_told = std::ranges::any_of(recount.counts, [](const FieldRecount& count) {
      return count.range && count.way != nullptr;
    });
    some_told ? inquiry.Lacks(kind) : inquiry.CannotTellWithout(kind);
  }
  // As for a built-in kind: it may go by what its pods should say, or by a clock that is ahead.
  const auto excused = [&](const auto& agrees) {
    const verify::Context& context = inquiry.context();
    const bool holds =
        agrees(Derived<RecountCustom>(resource, inquiry.facts(status::View::kCorrected))) ||
        agrees(Derived<RecountCustom>(
            resource, context.FactsAt(context.latest_now, status::View::kReported)));
    if (holds) inquiry.WakeSoon();
    return holds;
  };
  Finding finding{.rule = verify::rule::kCustomStatusWrong,
                  .blame = {verify::ControllerOf(resource.kind)}};
  bool dated = false;
  for (size_t at = 0; at < recount.counts.size(); ++at) {
    const FieldRecount& count = recount.counts[at];
    if (!count.range) continue;
    const verify::Field field{definition.counts[at].path, count.reported, count.actual()};
    inquiry.Compared(field);
    const auto lies_towards = [&](const CustomRecount& other) {
      const int64_t there = other.counts[at].actual();
      return count.reported < count.actual() ? there <= count.reported : there >= count.reported;
    };
    if (count.reported == count.actual() || excused(lies_towards)) continue;
    verify::AddField(finding, field);
    if (finding.evidence.size() < 2)
      finding.evidence.push_back(CountedEvidence(definition, recount, at));
    dated = dated || IsMiscountDated(count, recount, resource, inquiry);
  }
  for (const ConditionRule& condition : definition.conditions) {
    const auto holds = [&](const CustomRecount& facts) {
      return Holds(condition.only_if, resource, &facts);
    };
    if (!Holds(condition.says, resource, nullptr) || holds(recount) || excused(holds)) continue;
    const auto broken = std::ranges::find_if_not(
        condition.only_if, [&](const Test& test) { return Holds({test}, resource, &recount); });
    const std::string& path = condition.says.front().any.front().left.text;
    const std::string said(resource.fields[path]);
    if (finding.fields.empty())
      finding.summary =
          fmt::format("says {}={}, but its children do not bear that out", path, said);
    inquiry.Compared(finding.fields.emplace_back(verify::Field{path, said, "something else"}));
    finding.evidence.push_back(fmt::format("it may say so only if {}", broken->text));
    for (size_t at = 0; at < recount.counts.size() && finding.evidence.size() < 2; ++at) {
      if (recount.counts[at].range && broken->any.front().left.text == definition.counts[at].path)
        finding.evidence.push_back(CountedEvidence(definition, recount, at));
    }
    dated = dated || resource.meta.spec_written ||
            std::ranges::any_of(recount.members, [](const auto& group) { return !group.empty(); });
  }
  if (finding.fields.empty()) return;
  finding.forbids_nudge = !definition.nudge;
  finding.advice =
      definition.nudge
          ? "Any annotation on it (a nudge, as `truestatus repair` "
            "makes) has its operator count again."
          : "Look in its operator's log. A restart of the operator has it count again. An operator "
            "may act on any write, so `truestatus repair` leaves it alone.";
  inquiry.Report(std::move(finding),
                 WithDelay({LastWriteBelow(resource, inquiry), dated}, definition.delay));
}

}  // namespace

void JudgeCustom(const model::ObjectKey& key, Inquiry& inquiry) {
  const CustomResource* resource = inquiry.cluster().FindCustom(key);
  // Many kinds have no status at all.
  if (resource == nullptr ||
      (!resource->has_status && !(key.kind->counted && resource->meta.created)))
    return;
  inquiry.Begin(key.kind, resource->meta);
  const Tests& unless = DefinitionOf(key.kind).unless;
  const bool left_alone =
      resource->meta.deleting() || (!unless.empty() && Holds(unless, *resource, nullptr));
  const bool observed = left_alone || CheckCustomObserved(*resource, inquiry);
  const auto unchecked = [&](std::string_view why) {
    inquiry.CannotTell({"", "", "partial",
                        fmt::format("an object of the kind {} in {} that {}", key.kind->id(),
                                    key.ns.empty() ? "the cluster" : key.ns.view(), why)});
  };
  if (!key.kind->counted)
    return inquiry.CannotTell({key.kind->id(), key.ns.str(), "not-judged", "", 1});
  if (!resource->has_status) return unchecked("has no status yet");
  if (left_alone) return unchecked("is paused or being deleted");
  if (!observed) return unchecked("has the status of an earlier spec");
  CheckDerived(*resource, inquiry);
}

}  // namespace truestatus::kinds
