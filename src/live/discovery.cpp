#include "live/discovery.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "live/resources.h"
#include "model/custom.h"

namespace truestatus::live {
namespace {

Result<model::Kind> KindServedBy(const Discovery::Entry& entry) {
  const kube::Resource& resource = entry.resource;
  if (const auto built_in = model::KindOf(entry.kind, resource.api_version)) return *built_in;
  const std::optional<model::Kind> kind =
      model::AddCustomKind({entry.kind, resource.api_version, resource.plural,
                            Join(entry.spellings, ","), resource.namespaced, !entry.has_status});
  if (!kind) return Fail({ErrorCode::kUsage, fmt::format("{} are never read", resource.Name())});
  if ((*kind)->namespaced != resource.namespaced) {
    return Fail({ErrorCode::kBadInput, "cannot read " + resource.Name(),
                 "its definition gives another scope than the cluster does"});
  }
  kube::ServeAt(*kind, resource);
  return *kind;
}

}  // namespace

const Result<Json>& Discovery::Fetch(const std::string& path) {
  auto held = documents_.find(path);
  if (held == documents_.end()) {
    held = documents_
               .emplace(path,
                        client_.FetchJson(
                            {.path = path, .action = "find out which resources the cluster has"}))
               .first;
  }
  return held->second;
}

Result<std::vector<std::string>> Discovery::Versions(std::string_view qualifier) {
  const Result<Json>& groups = Fetch("/apis");
  RETURN_IF_ERROR(groups);
  std::vector<std::string> versions;
  if (qualifier.empty() || qualifier == "v1" || qualifier == "v1.") versions.emplace_back("v1");
  for (const Json& group : ArrayAt(*groups, {"groups"})) {
    const std::string name = StringAt(group, {"name"});
    const bool whole_group = qualifier.empty() || qualifier == name;
    const std::string preferred = StringAt(group, {"preferredVersion", "groupVersion"});
    if (whole_group) versions.push_back(preferred);
    for (const Json& version : ArrayAt(group, {"versions"})) {
      const std::string api_version = StringAt(version, {"groupVersion"});
      const bool named = qualifier == StringAt(version, {"version"}) + "." + name;
      if (named || (whole_group && api_version != preferred)) versions.push_back(api_version);
    }
  }
  return versions;
}

Result<std::vector<Discovery::Entry>> Discovery::EntriesOf(const std::string& api_version) {
  const Result<Json>& served = Fetch(api_version == "v1" ? "/api/v1" : "/apis/" + api_version);
  RETURN_IF_ERROR(served);
  const Json& resources = ArrayAt(*served, {"resources"});
  std::vector<Entry> entries;
  for (const Json& one : resources) {
    const std::string plural = StringAt(one, {"name"});
    if (plural.find('/') != std::string::npos) continue;
    const auto is_status = [&](const Json& other) {
      return StringAt(other, {"name"}) == plural + "/status";
    };
    Entry entry{{api_version, plural, BoolAt(one, {"namespaced"})}, StringAt(one, {"kind"})};
    entry.spellings = {Lowercase(entry.kind), StringAt(one, {"singularName"})};
    for (const Json& name : ArrayAt(one, {"shortNames"}))
      entry.spellings.push_back(StringAt(name, {}));
    entry.watchable = std::ranges::any_of(
        ArrayAt(one, {"verbs"}), [](const Json& verb) { return StringAt(verb, {}) == "watch"; });
    entry.has_status = std::ranges::any_of(resources, is_status);
    entries.push_back(std::move(entry));
  }
  return entries;
}

Result<Discovery::Entry> Discovery::Find(std::string_view spelling) {
  const std::string lower = Lowercase(spelling);
  const size_t dot = std::min(lower.find('.'), lower.size());
  const std::string word = lower.substr(0, dot);
  const auto versions = Versions(lower.substr(std::min(dot + 1, lower.size())));
  RETURN_IF_ERROR(versions);
  std::vector<std::string> known;
  for (const std::string& version : *versions) {
    // An aggregated API that is down must not hide the others.
    const Result<std::vector<Entry>> entries = EntriesOf(version);
    if (!entries && dot < lower.size() && version == versions->back()) return Fail(entries.error());
    for (const Entry& entry : entries.value_or(std::vector<Entry>())) {
      if (!word.empty() &&
          (word == entry.resource.plural || std::ranges::count(entry.spellings, word) > 0))
        return entry;
      known.push_back(dot == lower.size() ? entry.resource.plural : entry.resource.Name());
    }
  }
  return Fail(NoSuch(fmt::format("cannot read '{}'", spelling), "the cluster has no such resource",
                     lower, known, "see `kubectl api-resources`"));
}

Result<model::Kind> Discovery::KindSpelled(std::string_view spelling) {
  // Asking a known kind's group alone spares a request for every other.
  for (const model::Kind known : model::KindsSpelled(spelling)) {
    if (!known->custom) return known;
    // Istio's Gateway is known, and must not take that word from the one that kubectl would find.
    if (!known->counted && spelling.find('.') == std::string_view::npos) continue;
    if (const Result<model::Kind> served = KindNamed(known->name, known->api_version))
      return served;
  }
  return Find(spelling).and_then(KindServedBy);
}

Result<model::Kind> Discovery::KindNamed(std::string_view name, std::string_view api_version) {
  const size_t slash = api_version.find('/');
  const std::string group(slash == std::string_view::npos ? "v1" : api_version.substr(0, slash));
  Result<std::vector<std::string>> versions = Versions(group);
  RETURN_IF_ERROR(versions);
  std::stable_partition(versions->begin(), versions->end(),
                        [&](const std::string& one) { return one == api_version; });
  Error error{ErrorCode::kNotFound,
              "the cluster does not serve " + model::KindAndGroup(name, api_version)};
  for (const std::string& version : *versions) {
    const Result<std::vector<Entry>> entries = EntriesOf(version);
    if (!entries) {
      error = entries.error();
    } else if (const auto entry = std::ranges::find(*entries, name, &Entry::kind);
               entry != entries->end()) {
      return KindServedBy(*entry);
    }
  }
  return Fail(error);
}

std::vector<model::Kind> Discovery::Served(std::vector<model::Kind> kinds) {
  std::erase_if(kinds, [&](model::Kind kind) {
    if (!kind->custom) return false;
    const Result<model::Kind> served = KindNamed(kind->name, kind->api_version);
    return !served && (served.error().code == ErrorCode::kNotFound || !Fetch("/apis"));
  });
  return kinds;
}

}  // namespace truestatus::live
