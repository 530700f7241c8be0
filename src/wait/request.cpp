#include "wait/request.h"

#include <algorithm>
#include <unordered_set>

#include "base/text.h"
#include "explain/tree_builder.h"
#include "kinds/config_map.h"

namespace truestatus::wait {
namespace {

// A pod that has been replaced, or tried again, says nothing of whether its owner is done.
bool IsLeftOver(const model::ObjectKey& key, const model::Cluster& cluster) {
  if (key.kind != model::Pod::kKind) return false;
  const auto* pod = cluster.Find<model::Pod>(key.ns, key.name);
  return pod != nullptr && (pod->phase == model::Phase::kFailed || pod->meta.deleting()) &&
         cluster.OwnerOf(pod->meta);
}

}  // namespace

bool Request::Has(Goal::Type type) const {
  return std::ranges::count(goals, type, &Goal::type) > 0;
}

bool Request::NeedsFacts() const {
  return goals.empty() || std::ranges::any_of(goals, &Goal::needs_health);
}

explain::State Outcome::state() const {
  explain::State worst = hold_unmet ? explain::State::kWaiting : explain::State::kDone;
  for (const Row& row : rows) worst = std::max(worst, row.standing.state);
  return worst;
}

std::vector<model::ObjectKey> Pick(const Request& request, const model::Cluster& cluster) {
  std::vector<model::ObjectKey> picked;
  for (const model::ObjectKey& target : request.targets) {
    const bool named = !target.name.empty();
    std::vector<model::ObjectKey> found;
    if (!named || (target.ns.empty() && target.kind->namespaced)) {
      cluster.ForEachMeta(target.kind, [&](const model::Meta& meta) {
        const bool matches = named ? meta.name == target.name
                                   : !request.selector || request.selector->Matches(meta.labels);
        if (matches && (target.ns.empty() || meta.ns == target.ns)) {
          found.push_back({target.kind, meta.ns, meta.name});
        }
      });
    }
    const bool unread =
        cluster.coverage.Of(target.kind, target.ns.view()) == model::Extent::kAbsent &&
        (!target.ns.empty() || cluster.Count(target.kind) == 0);
    if (found.empty() && (named || unread)) found.push_back(target);
    std::sort(found.begin(), found.end());
    picked.insert(picked.end(), found.begin(), found.end());
  }
  std::unordered_set<model::ObjectKey> seen;
  std::erase_if(picked, [&](const model::ObjectKey& key) { return !seen.insert(key).second; });
  return picked;
}

Row NoMatch(const Request& request) {
  std::vector<std::string> kinds;
  for (const model::ObjectKey& target : request.targets) kinds.emplace_back(target.kind->plural);
  std::string summary = kinds.empty() ? "there is nothing" : "there are no " + NameSome(kinds);
  if (request.selector) summary += " with the labels " + request.selector->str();
  if (!request.field_selector.empty()) summary += " where " + request.field_selector;
  return {request.targets.empty() ? model::ObjectKey() : request.targets.front(),
          {explain::State::kWaiting, "no-match", summary}};
}

explain::Standing NotRead() {
  return {.code = "not-read", .summary = "it is not read", .verified = false};
}

Outcome Answer(Request request, const explain::Subject& subject, const std::string& ns) {
  const model::Cluster& cluster = subject.cluster;
  const bool everything = request.targets.empty();
  for (const model::Kind kind : model::AllKinds()) {
    if (everything && kind->judged && cluster.Count(kind) > 0 && (ns.empty() || kind->namespaced)) {
      request.targets.push_back({kind, model::Symbol(ns), {}});
    }
  }
  explain::TreeBuilder builder(subject, /*fold=*/true);
  Outcome outcome;
  for (const model::ObjectKey& key : Pick(request, cluster)) {
    if (everything && (key.name.empty() || IsLeftOver(key, cluster))) continue;
    const bool never_dumped = key.kind == kSecret || key.kind == kinds::ConfigMap::kKind;
    outcome.rows.push_back({key, never_dumped ? NotRead() : explain::StandingOf(builder, key)});
  }
  if (outcome.rows.empty()) outcome.rows.push_back(NoMatch(request));
  return outcome;
}

}  // namespace truestatus::wait
