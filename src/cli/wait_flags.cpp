#include "cli/wait_flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "cli/terminal.h"
#include "kinds/config_map.h"
#include "live/discovery.h"
#include "model/selector_syntax.h"
#include "wait/watches.h"

namespace truestatus::cli {
namespace {

using TypeFinder = std::function<Result<model::Kind>(const NamedObject&)>;

// As kubectl wait reads it.
std::optional<Duration> ParseWaitTimeout(std::string_view text) {
  if (text.starts_with('-') && ParseDuration(text.substr(1))) return std::chrono::weeks(1);
  return ParseDuration(text);
}

Result<> RefuseWaitMisuse(const WaitFlags& flags, const wait::Request& request) {
  const ScopeFlags& scope = flags.examine.scope;
  const bool dump = !flags.examine.from.empty();
  if (scope.from_files() && !scope.arguments.empty()) {
    return Misuse("a manifest and TYPE/NAME cannot be given together", "", "leave out one of them");
  }
  if (!dump && !scope.from_files() && scope.arguments.empty() && !request.selector && !flags.all) {
    return Misuse("'wait' needs something to wait for", "",
                  "name a TYPE/NAME, or give -f, -k, -l or --all");
  }
  if (dump && (!flags.goals.empty() || flags.hold > Duration{0} || !flags.field_selector.empty())) {
    return Misuse("--for, --hold and --field-selector need a live cluster", "", "leave out --from");
  }
  if (!dump && flags.examine.now) return Misuse("--now is only for dumps");
  if (std::ranges::count(flags.examine.from, "-") + std::ranges::count(scope.manifests, "-") > 1) {
    return Misuse("standard input can be read only once", "", "give a file in place of one '-'");
  }
  if (flags.hold > Duration{0} && flags.hold >= flags.timeout) {
    return Misuse("--hold is not shorter than --timeout", "the hold counts towards the timeout",
                  "raise --timeout");
  }
  if (request.Has(wait::Goal::kDelete) && request.goals.size() > 1) {
    return Misuse("--for=delete cannot be given with another --for");
  }
  return {};
}

std::optional<model::Kind> NeverReadKind(const std::string& type) {
  const std::string lower = Lowercase(type);
  const std::vector<std::string_view> parts = Split(lower, '.');
  if (parts.size() > 1 && (parts[1] != "v1" || (parts.size() > 2 && !parts[2].empty()))) return {};
  if (parts[0] == "secret" || parts[0] == "secrets") return wait::kSecret;
  if (parts[0] == "configmap" || parts[0] == "configmaps" || parts[0] == "cm")
    return kinds::ConfigMap::kKind;
  return {};
}

std::string NearestKind(const NamedObject& object) {
  std::vector<std::string> names{"ConfigMap", "Secret", "ServiceAccount", "Ingress"};
  for (const model::Kind kind : model::AllKinds()) {
    if (kind->custom) continue;
    names.emplace_back(kind->name);
    if (object.where.empty() && kind->short_name.size() > 3) names.emplace_back(kind->short_name);
  }
  if (object.where.empty()) std::ranges::transform(names, names.begin(), Lowercase);
  const std::string_view word = Split(object.type, '.').front();
  return word.size() <= 3 || std::ranges::count(names, word) > 0 ? "" : DidYouMean(word, names);
}

Error NoSuchKind(const NamedObject& object, Error error) {
  if (error.code != ErrorCode::kNotFound) return error;
  error.what = fmt::format("cannot wait for '{}'{}", object.type,
                           object.where.empty() ? "" : " at " + object.where);
  if (const std::string nearest = NearestKind(object); !nearest.empty()) error.next_step = nearest;
  return error;
}

Result<> AddTargets(const WaitFlags& flags, std::span<const NamedObject> objects,
                    const std::string& default_ns, const TypeFinder& find, wait::Request& request) {
  const ScopeFlags& scope = flags.examine.scope;
  const bool reads_json = std::ranges::any_of(request.goals, &wait::Goal::reads_json);
  std::map<std::string, model::Kind> kinds;
  for (const NamedObject& object : objects) {
    if (!kinds.contains(object.type)) {
      const std::optional<model::Kind> never_read = NeverReadKind(object.type);
      const Result<model::Kind> found = never_read ? *never_read : find(object);
      if (!found) return Fail(NoSuchKind(object, found.error()));
      kinds.emplace(object.type, *found);
    }
    const model::Kind kind = kinds.at(object.type);
    if (kind == wait::kSecret && (object.where.empty() || reads_json)) {
      return Misuse("cannot wait for a Secret", "Secrets are never read",
                    "wait for what writes it, or for what uses it");
    }
    if (kind == kinds::ConfigMap::kKind && reads_json) {
      return Misuse("cannot wait for a field of a ConfigMap", "its contents are never read",
                    "use --for=create");
    }
    // A release may reach into other namespaces, so -n is only for objects that name none.
    std::string ns = !object.ns.empty() ? object.ns : !scope.ns.empty() ? scope.ns : default_ns;
    if (!kind->namespaced || (scope.all_namespaces && object.where.empty())) ns.clear();
    request.targets.push_back({kind, model::Symbol(ns), model::Symbol(object.name)});
  }
  if (request.field_selector.empty() || (objects.size() == 1 && objects[0].name.empty())) return {};
  return Misuse("--field-selector needs one TYPE, and no name");
}

}  // namespace

void WaitFlags::AddTo(Command& command) {
  command.Option("--timeout", timeout, "How long to wait for all together; 0 looks once.").set =
      Parsing(timeout, ParseWaitTimeout, kDurationForms);
  command.Option("--hold", hold, "Succeed only once all has stayed done for this long.");
  command
      .Option("--for", "GOAL", goals,
              "As kubectl wait: create, delete, condition=TYPE[=VALUE] or jsonpath={PATH}[=VALUE]. "
              "Repeatable.")
      .suggestions = {"create", "delete", "condition=", "jsonpath="};
  command.Switch("--fail-fast", fail_fast,
                 "Fail once waiting is shown to be useless. Turn it off with =false.");
  command.Switch("--logs", logs,
                 "Show the end of a crashed container's log. Turn it off with =false.");
  AddOutputFlag(command, format).choices.emplace_back("junit");
  examine.AddTo(command);
  examine.scope.AddKustomizeTo(command);
  const std::string group = command.flags.back().group;
  command.Switch("--all", all, "Every object of the type, as a bare TYPE is.").group = group;
  command.Option("--field-selector", "SELECTOR", field_selector, "Only objects with these fields.")
      .group = group;
  std::erase_if(command.flags, [](const Flag& flag) {
    return flag.names.front() == "--ignore" || flag.names.front() == "--apiserver";
  });
}

Result<std::pair<wait::Request, std::vector<NamedObject>>> WaitFlags::Read() const {
  wait::Request request{.field_selector = field_selector,
                        .timeout = timeout,
                        .hold = hold,
                        .grace = examine.request.grace,
                        .fail_fast = fail_fast};
  for (const std::string& text : goals) {
    RETURN_IF_ERROR(wait::ParseGoal(text).map(
        [&](wait::Goal goal) { request.goals.push_back(std::move(goal)); }));
  }
  ScopeFlags scope = examine.scope;
  if (!Trim(scope.selector).empty()) {
    RETURN_IF_ERROR(model::ParseSelector(scope.selector).map([&](model::Selector one) {
      request.selector = std::move(one);
    }));
  }
  RETURN_IF_ERROR(RefuseWaitMisuse(*this, request));
  if (scope.arguments.empty() && !scope.from_files() && examine.from.empty())
    scope.arguments = {"all"};
  Result<std::vector<NamedObject>> objects = scope.Named();
  RETURN_IF_ERROR(objects);
  for (const NamedObject& object : *objects) {
    if (scope.from_files() && object.name.empty()) {
      return Misuse(fmt::format("the {} at {} has no name", object.type, object.where), "",
                    "give -f what 'kubectl create -o yaml' prints");
    }
    if (!scope.from_files() && !object.name.empty() && request.selector) {
      return Misuse("a name and -l cannot be given together", "", "leave out one of them");
    }
  }
  if (scope.from_files() && request.selector) {
    std::erase_if(*objects,
                  [&](const NamedObject& one) { return !request.selector->Matches(one.labels); });
  }
  if (scope.from_files() && objects->empty()) {
    return Misuse(request.selector ? "no object in the manifest has those labels"
                                   : "the manifest names no object",
                  "", "check the command that wrote it; for a folder's subfolders, add -R");
  }
  return std::pair(std::move(request), *std::move(objects));
}

Result<> WaitFlags::AddLiveTargets(std::span<const NamedObject> objects, const kube::Client& client,
                                   wait::Request& request) const {
  kinds::RegisterConfigMap();
  live::Discovery discovery(client);
  const auto find = [&](const NamedObject& object) -> Result<model::Kind> {
    Result<model::Kind> kind = discovery.KindSpelled(object.type);
    if (kind || kind.error().code != ErrorCode::kNotFound) return kind;
    // The release may bring the kind along.
    for (const NamedObject& crd : objects) {
      if (!crd.defines ||
          model::KindAndGroup(crd.defines->name, crd.defines->api_version) != object.type)
        continue;
      if (const std::optional<model::Kind> added = model::AddCustomKind(*crd.defines))
        return *added;
    }
    return kind;
  };
  RETURN_IF_ERROR(AddTargets(*this, objects, client.config().ns, find, request));
  // That notes where the cluster serves the custom kinds below the targets.
  for (const kube::Collection& one : wait::WhatToWatch(request))
    std::ignore = discovery.Served({one.kind});
  return {};
}

Result<> WaitFlags::AddDumpedTargets(std::span<const NamedObject> objects,
                                     const model::Cluster& cluster, wait::Request& request) const {
  const auto find = [&](const NamedObject& object) -> Result<model::Kind> {
    const std::vector<model::Kind> spelled = model::KindsSpelled(object.type);
    const auto held =
        std::ranges::find_if(spelled, [&](model::Kind one) { return cluster.Count(one) > 0; });
    if (!spelled.empty()) return held == spelled.end() ? spelled.front() : *held;
    // A manifest may name more kinds than were dumped. Those are unknown.
    if (!object.where.empty() && NearestKind(object).empty()) {
      const std::string name(Split(object.type, '.').front());
      if (const auto kind = model::AddCustomKind({name, object.api_version})) return *kind;
    }
    return Fail({.code = ErrorCode::kNotFound, .cause = "the dump has no such kind"});
  };
  return AddTargets(*this, objects, "", find, request);
}

}  // namespace truestatus::cli
