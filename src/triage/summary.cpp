#include "triage/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <tuple>
#include <unordered_map>

#include "base/text.h"
#include "kinds/service/service.h"
#include "report/words.h"
#include "triage/tracer.h"

namespace truestatus::triage {
namespace {

// Whether something above it, which the scope picks too, answers for it.
bool IsSpokenFor(const Key& key, const model::Meta& meta, const model::Cluster& cluster,
                 const verify::Scope& scope) {
  if (key.kind == kinds::Endpoints::kKind || key.kind == kinds::EndpointSlice::kKind)
    return scope.targets.empty();
  std::optional<Key> owner = meta.owner ? cluster.OwnerOf(meta) : std::nullopt;
  if (!owner && meta.owner && key.kind == model::Pod::kKind)
    owner = WorkloadOf(*cluster.Find<model::Pod>(key.ns, key.name), cluster);
  return owner && *owner != key && !owner->kind->custom && owner->kind != model::Node::kKind &&
         scope.Picks(owner->kind, *cluster.FindMeta(*owner));
}

// These are all but always there and well, and would swell the count of what is.
bool IsFurniture(const Key& key, const model::Cluster& cluster) {
  if (key.kind->custom) {
    const model::CustomResource& resource = *cluster.FindCustom(key);
    return !resource.has_status && resource.uses.empty();
  }
  return !key.kind->namespaced && key.kind != model::Node::kKind;
}

class Sorter {
 public:
  Sorter(const verify::Examination& examination, const verify::Scope& scope)
      : cluster_(examination.cluster),
        scope_(scope),
        tracer_(examination),
        summary_{.ns = scope.ns} {}

  Summary Run(const verify::Report& report, size_t enough) && {
    Keys things;
    Keys strays;  // Their owner may be done without them, or not be read.
    for (const model::Kind kind : model::AllKinds()) {
      cluster_.ForEachMeta(kind, [&](const model::Meta& meta) {
        const bool its_namespace = kind == model::Namespace::kKind && meta.name == scope_.ns &&
                                   scope_.targets.empty() && !scope_.selector;
        if (!its_namespace && !scope_.Picks(kind, meta)) return;
        const Key key{kind, meta.ns, meta.name};
        if (kind == model::Pod::kKind && IsHistory(*cluster_.Find<model::Pod>(key.ns, key.name)))
          return;
        if (!IsSpokenFor(key, meta, cluster_, scope_)) {
          things.push_back(key);
        } else if (meta.deleting()) {
          strays.push_back(key);
        }
      });
    }
    for (const verify::Finding& finding : report.findings) {
      if (finding.verdict == verify::Verdict::kWrong) strays.push_back(finding.object.key);
    }
    // Owners come first, since one may know better than its pod what holds that.
    std::ranges::sort(things, [](const Key& one, const Key& other) {
      const bool other_is_pod = other.kind == model::Pod::kKind;
      return (one.kind == model::Pod::kKind) == other_is_pod ? one < other : other_is_pod;
    });
    std::sort(strays.begin(), strays.end());
    for (const Key& key : things) {
      if (summary_.unwell.size() == enough) return Finish(report);
      Sort(key);
    }
    for (const Key& key : strays) {
      if (!tracer_.HasFollowed(key) && !tracer_.Follow(key).causes.empty()) Sort(key);
    }
    for (const Key& key : things) NoteDrain(key);
    return Finish(report);
  }

 private:
  // A pod that has ended and has an owner is, unless it is all that shows of a Job that fails.
  bool IsHistory(const model::Pod& pod) {
    const model::Reference& owner = pod.meta.owner;
    if (!owner || !pod.terminal() || pod.meta.deleting()) return false;
    if (owner.kind != "Job" || cluster_.OwnerOf(pod.meta)) return true;
    const auto [entry, added] = last_tries_.try_emplace(owner.uid, &pod);
    for (const model::Pod* one :
         added ? cluster_.OwnedBy<model::Pod>({.ns = pod.meta.ns, .uid = owner.uid})
               : std::span<const model::Pod* const>()) {
      if (entry->second->meta.created < one->meta.created) entry->second = one;
    }
    return entry->second != &pod || pod.phase != model::Phase::kFailed;
  }

  void Sort(const Key& key) {
    const Trail& trail = tracer_.Follow(key);
    if (!trail.causes.empty()) {
      summary_.unwell.push_back(key);
    } else if (trail.young) {
      summary_.under_way.push_back({key, trail.glance});
    } else if (IsFurniture(key, cluster_) && scope_.targets.empty()) {
      return;
    } else if (trail.unknown) {
      summary_.unknown.push_back({key});
    } else {
      ++summary_.well;
    }
    for (const auto& [at, way] : trail.causes) {
      Cause& cause = tracer_.causes[at];
      cause.impact = std::min(cause.impact, trail.impact);
      cause.holds.push_back({key, trail.glance});
      if (way.size() > cause.chain.size()) cause.chain = way;
    }
  }

  // For one who asks about nodes, before any is cordoned.
  void NoteDrain(const Key& key) {
    if (key.kind != model::Node::kKind || scope_.targets.empty()) return;
    const model::Node& node = *cluster_.FindNode(key.name);
    if (node.unschedulable) return;
    std::vector<std::string> blockers;
    for (const Cause& cause : tracer_.DrainBlockers(node))
      blockers.push_back(fmt::format("{} ({})", report::Subject(cause.object), cause.summary));
    if (!blockers.empty())
      summary_.notes.push_back(
          fmt::format("A drain of {} would stop at {}.", key.str(), NameSome(blockers)));
  }

  Summary Finish(const verify::Report& report) {
    for (Cause& cause : tracer_.causes) {
      if (cause.holds.empty() && cause.impact != Impact::kOutage) continue;
      const auto itself = std::ranges::find(cause.holds, cause.object, &Thing::key);
      if (itself != cause.holds.end()) {
        cause.glance = itself->glance;
        cause.holds.erase(itself);
      }
      std::ranges::stable_sort(
          cause.holds, {}, [&](const Thing& thing) { return tracer_.Follow(thing.key).impact; });
      summary_.causes.push_back(std::move(cause));
    }
    std::ranges::stable_sort(summary_.causes, {}, [](const Cause& cause) {
      return std::tuple(cause.impact, -std::ssize(cause.holds));
    });
    std::ranges::copy_if(report.gaps, std::back_inserter(summary_.gaps),
                         [](const model::Gap& gap) { return gap.reason != "not-judged"; });
    summary_.lacks = std::move(tracer_.lacks);
    for (const auto& [type, ns] : summary_.lacks) {
      for (const model::Kind kind : model::KindsSpelled(type)) {
        // Dumps have no list of a kind that a namespace has none of.
        const model::Gap gap = cluster_.coverage.GapIn(kind, ns);
        const bool telling = kind == model::Pod::kKind && !ns.empty();
        const bool workload = kind->group() == "apps";
        if (gap.reason != "not-listed" || telling || (cluster_.Count(kind) == 0 && !workload))
          summary_.gaps.push_back(gap);
      }
    }
    std::ranges::sort(summary_.gaps);
    summary_.gaps.erase(std::unique(summary_.gaps.begin(), summary_.gaps.end()),
                        summary_.gaps.end());
    return std::move(summary_);
  }

  const model::Cluster& cluster_;
  const verify::Scope& scope_;
  Tracer tracer_;
  Summary summary_;
  std::unordered_map<model::Symbol, const model::Pod*> last_tries_;  // By the UID of their Job.
};

}  // namespace

Summary Summarize(const verify::Examination& examination, const verify::Scope& scope,
                  size_t enough) {
  return Sorter(examination, scope).Run(examination.report, enough);
}

}  // namespace truestatus::triage
