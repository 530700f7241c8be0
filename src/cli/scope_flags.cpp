#include "cli/scope_flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "cli/manifests.h"
#include "cli/names.h"
#include "model/selector_syntax.h"
#include "report/words.h"

namespace truestatus::cli {
namespace {

using Targets = std::vector<verify::Target>;

constexpr const char* kScopeGroup = "What to judge";

bool HasSlash(std::string_view argument) { return argument.find('/') != std::string_view::npos; }

Result<std::vector<TypeAndName>> SplitAtSlashes(std::span<const std::string> arguments) {
  std::vector<TypeAndName> split;
  for (const std::string& argument : arguments) {
    const std::vector<std::string_view> parts = Split(argument, '/');
    if (parts.size() != 2 || parts[0].empty() || parts[1].empty()) {
      return Misuse(fmt::format("'{}' is not TYPE/NAME", argument), "",
                    "write 'deploy/web deploy/api', or else 'deploy web api'");
    }
    split.push_back({std::string(parts[0]), std::string(parts[1])});
  }
  return split;
}

std::vector<std::string> ListedTypes(std::string_view list) {
  std::vector<std::string> types;
  for (const std::string_view word : Split(list, ',')) {
    if (word != "all") types.emplace_back(word);
    for (const model::Kind kind : model::AllKinds()) {
      if (word == "all" && kind->in_category_all) types.emplace_back(kind->plural);
    }
  }
  return types;
}

Result<Targets> ParseTargets(std::span<const std::string> arguments) {
  const Result<std::vector<TypeAndName>> split = SplitArguments(arguments);
  RETURN_IF_ERROR(split);
  Targets targets;
  for (const auto& [type, name] : *split) {
    const Result<model::Kind> kind = JudgedKind(type);
    RETURN_IF_ERROR(kind);
    targets.push_back({*kind, name});
  }
  return targets;
}

// Without this, a forgotten --from reads as a misspelt type.
Result<> RefusePath(std::string_view argument) {
  if (model::KindSpelled(Split(argument, '/').front())) return {};
  constexpr std::array kDumpEndings{".json", ".yaml", ".yml", ".gz", ".tgz", ".zip", ".zst", ".xz"};
  const auto ends = [&](const char* ending) { return argument.ends_with(ending); };
  if (!argument.starts_with('/') && !argument.starts_with('.') && !argument.ends_with('/') &&
      !std::ranges::any_of(kDumpEndings, ends)) {
    return {};
  }
  return Misuse(fmt::format("'{}' looks like a path, not a type", argument), "",
                "give a dump to --from, or a manifest to -f");
}

Error MissingObject(const model::Cluster& cluster, const verify::Target& target,
                    const std::string& ns) {
  std::vector<std::string> names;
  std::vector<std::string> other_namespaces;
  cluster.ForEachMeta(target.kind, [&](const model::Meta& meta) {
    if (ns.empty() || meta.ns == ns) names.push_back(meta.name.str());
    if (meta.name == target.name) other_namespaces.push_back(meta.ns.str());
  });
  std::ranges::sort(names);
  std::ranges::sort(other_namespaces);
  const model::ObjectKey key{target.kind, model::Symbol(ns), model::Symbol(target.name)};
  Error error{ErrorCode::kNotFound, "there is no " + report::Subject(key), "",
              DidYouMean(target.name, names)};
  if (cluster.coverage.Of(target.kind, ns) == model::Extent::kAbsent && names.empty()) {
    const std::array gap{cluster.coverage.GapIn(target.kind, ns)};
    error.what = "cannot check " + report::Subject(key);
    error.cause = report::GapTexts(gap).front();
  } else if (!other_namespaces.empty()) {
    error.next_step = fmt::format("did you mean '-n {}'?", other_namespaces.front());
  } else if (error.next_step.empty()) {
    error.next_step =
        names.empty() ? "choose its namespace with -n" : "choose from " + NameSome(names, 5);
  }
  return error;
}

bool HoldsObject(const model::Cluster& cluster, const verify::Target& target,
                 const std::string& ns) {
  const model::Symbol name(target.name);
  if (!ns.empty()) return cluster.FindMeta({target.kind, model::Symbol(ns), name}) != nullptr;
  bool found = false;
  cluster.ForEachMeta(target.kind, [&](const model::Meta& meta) { found |= meta.name == name; });
  return found;
}

}  // namespace

void ScopeFlags::AddNamespaceTo(Command& command) {
  command.Option("-n,--namespace", "NAME", ns, "The namespace, if not the context's.").group =
      kScopeGroup;
}

void ScopeFlags::AddAllNamespacesTo(Command& command) {
  command.Switch("-A,--all-namespaces", all_namespaces, "Every namespace.").group = kScopeGroup;
}

void ScopeFlags::AddSelectorTo(Command& command) {
  command
      .Option("-l,--selector", "SELECTOR", selector,
              "Only objects with these labels, and what is below them.")
      .group = kScopeGroup;
}

void ScopeFlags::AddArgumentsTo(Command& command) {
  command
      .Arguments("[TYPE[/NAME]...]", arguments,
                 "As for kubectl: deploy/web, 'deploy web api', or deploy,sts.")
      .suggestions = JudgedPlurals();
}

void ScopeFlags::AddManifestsTo(Command& command) {
  command
      .Option("-f,--filename", "PATH", manifests,
              "The objects that a manifest names: a file, a folder, or - for standard input.")
      .group = kScopeGroup;
  command.Switch("-R,--recursive", recursive, "Read the subfolders of -f too.").group = kScopeGroup;
}

void ScopeFlags::AddTo(Command& command) {
  AddArgumentsTo(command);
  AddNamespaceTo(command);
  AddAllNamespacesTo(command);
  AddSelectorTo(command);
  AddManifestsTo(command);
}

Result<verify::Scope> ScopeFlags::ToScope(std::string_view default_ns) const {
  verify::Scope scope;
  if (!all_namespaces) scope.ns = ns.empty() ? default_ns : ns;
  if (!Trim(selector).empty()) {
    Result<model::Selector> parsed = model::ParseSelector(selector);
    RETURN_IF_ERROR(parsed);
    scope.selector = *std::move(parsed);
  }
  if (!manifests.empty() && !arguments.empty()) {
    return Misuse("-f and TYPE/NAME cannot be given together", "", "leave out one of them");
  }
  if (manifests.empty()) {
    Result<Targets> targets = ParseTargets(arguments);
    if (!targets) RETURN_IF_ERROR(RefusePath(arguments.front()));
    RETURN_IF_ERROR(targets);
    scope.targets = *std::move(targets);
    return scope;
  }
  Result<verify::Scope> named = ReadManifests(manifests, recursive);
  RETURN_IF_ERROR(named);
  for (const verify::Target& target : named->targets) {
    if (!all_namespaces && !ns.empty() && !target.ns.empty() && target.ns != ns) {
      return Misuse(fmt::format("the manifest puts '{}' in namespace '{}', but -n says '{}'",
                                target.name, target.ns, ns),
                    "", "leave out -n");
    }
  }
  scope.targets = std::move(named->targets);
  scope.unjudged = std::move(named->unjudged);
  return scope;
}

Result<std::vector<TypeAndName>> SplitArguments(std::span<const std::string> arguments) {
  if (arguments.empty() || std::ranges::any_of(arguments, HasSlash))
    return SplitAtSlashes(arguments);
  std::vector<TypeAndName> split;
  for (const std::string& type : ListedTypes(arguments.front())) {
    if (arguments.size() == 1) split.push_back({type, ""});
    for (const std::string& name : arguments.subspan(1)) {
      // It would stand for every object of the type.
      if (name.empty()) return Misuse("a name is empty", "a shell variable may be unset");
      split.push_back({type, name});
    }
  }
  return split;
}

Result<> RequireNamedObjects(const model::Cluster& cluster, const verify::Scope& scope) {
  for (const verify::Target& target : scope.targets) {
    if (target.name.empty()) continue;
    std::string ns = target.ns.empty() ? scope.ns : target.ns;
    if (!target.kind->namespaced) ns.clear();
    if (!HoldsObject(cluster, target, ns)) return Fail(MissingObject(cluster, target, ns));
  }
  return {};
}

}  // namespace truestatus::cli
