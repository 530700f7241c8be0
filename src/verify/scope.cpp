#include "verify/scope.h"

#include <fnmatch.h>

#include <algorithm>

#include "base/text.h"

namespace truestatus::verify {

bool Scope::Picks(model::Kind kind, const model::Meta& meta) const {
  if (selector && !selector->Matches(meta.labels)) return false;
  const bool namespaced = kind->namespaced;
  if (targets.empty()) {
    const bool narrowed = !ns.empty() || selector;
    return kind->judged && (namespaced ? ns.empty() || meta.ns == ns : !narrowed);
  }
  return std::ranges::any_of(targets, [&](const Target& target) {
    const std::string& wanted_ns = target.ns.empty() ? ns : target.ns;
    return target.kind == kind && (target.name.empty() || meta.name == target.name) &&
           (!namespaced || wanted_ns.empty() || meta.ns == wanted_ns);
  });
}

std::vector<model::ObjectKey> Picked(const model::Cluster& cluster, const Scope& scope) {
  std::vector<model::ObjectKey> picked;
  for (const model::Kind kind : model::AllKinds()) {
    cluster.ForEachMeta(kind, [&](const model::Meta& meta) {
      if (scope.Picks(kind, meta)) picked.push_back({kind, meta.ns, meta.name});
    });
  }
  std::sort(picked.begin(), picked.end());
  return picked;
}

bool Ignore::Covers(std::string_view rule_name, const model::ObjectKey& object) const {
  const auto matches = [](const std::string& glob, std::string_view text) {
    return fnmatch(glob.c_str(), std::string(text).c_str(), 0) == 0;
  };
  return matches(rule, rule_name) && matches(kind, Lowercase(object.kind->id())) &&
         matches(ns, object.ns.view()) && matches(name, object.name.view());
}

}  // namespace truestatus::verify
