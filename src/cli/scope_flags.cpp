#include "cli/scope_flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/text.h"
#include "model/selector_syntax.h"
#include "report/words.h"

namespace truestatus::cli {
namespace {

constexpr const char* kScopeGroup = "What to judge";

std::vector<std::string> JudgedPlurals() {
  std::vector<std::string> plurals;
  for (const model::Kind kind : model::AllKinds()) {
    if (kind->judged && !kind->custom) plurals.emplace_back(kind->plural);
  }
  return plurals;
}

Result<std::vector<NamedObject>> SplitAtSlashes(std::span<const std::string> arguments) {
  std::vector<NamedObject> split;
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

Result<> AddManifestObjects(const ScopeFlags& flags, std::span<const NamedObject> objects,
                            const KindFinder& find, verify::Scope& scope) {
  for (const NamedObject& object : objects) {
    // Of many, only those are read that can be judged.
    const bool counted = model::KindWithId(object.type).value_or(model::Kind())->counted;
    const Result<model::Kind> kind =
        JudgedKind(object.type, counted || objects.size() == 1 ? find : nullptr);
    if (!kind) {
      if (MayHaveStatus(object)) scope.unjudged.push_back({object.type, object.ns, object.name});
    } else if (!flags.all_namespaces && !flags.ns.empty() && !object.ns.empty() &&
               object.ns != flags.ns) {
      return Misuse(fmt::format("the manifest puts '{}' in namespace '{}', but -n says '{}'",
                                object.name, object.ns, flags.ns),
                    "", "leave out -n");
    } else {
      scope.targets.push_back({*kind, object.name, object.ns});
    }
  }
  if (!scope.targets.empty()) return {};
  return Misuse(
      fmt::format("{} names no object whose status can be checked", Join(flags.manifests, ", ")),
      "", "name workloads or Services in it; for a folder's subfolders, add -R");
}

}  // namespace

void ScopeFlags::AddNamespacesTo(Command& command) {
  Flag& one = command.Option("-n,--namespace", "NAME", ns, "The namespace, if not the context's.");
  one.group = kScopeGroup;
  one.lookup = Lookup::kNamespaces;
  command.Switch("-A,--all-namespaces", all_namespaces, "Every namespace.").group = kScopeGroup;
}

void ScopeFlags::AddTo(Command& command) {
  const char* const forms = "As for kubectl: deploy/web, 'deploy web api', or deploy,sts.";
  Flag& objects = command.Arguments("[TYPE[/NAME]...]", arguments, forms);
  objects.suggestions = JudgedPlurals();
  objects.lookup = Lookup::kObjects;
  const size_t first = command.flags.size();
  AddNamespacesTo(command);
  command.Option("-l,--selector", "SELECTOR", selector,
                 "Only objects with these labels, and what is below them.");
  command.Option("-f,--filename", "PATH", manifests,
                 "The objects that a manifest names: a file, a folder, or - for standard input.");
  command.Switch("-R,--recursive", recursive, "Read the subfolders of -f too.");
  for (size_t i = first; i < command.flags.size(); ++i) command.flags[i].group = kScopeGroup;
}

void ScopeFlags::AddKustomizeTo(Command& command) {
  command
      .Option("-k,--kustomize", "DIR", kustomization,
              "The objects that kubectl or kustomize makes of that folder.")
      .group = kScopeGroup;
}

Result<verify::Scope> ScopeFlags::ToScope(std::string_view default_ns,
                                          const KindFinder& find) const {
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
  const Result<std::vector<NamedObject>> named = Named();
  if (!named && manifests.empty()) RETURN_IF_ERROR(RefusePath(arguments.front()));
  RETURN_IF_ERROR(named);
  if (!manifests.empty())
    return AddManifestObjects(*this, *named, find, scope).map([&] { return scope; });
  for (const NamedObject& object : *named) {
    const Result<model::Kind> kind = JudgedKind(object.type, find);
    if (!kind) RETURN_IF_ERROR(RefusePath(arguments.front()));
    RETURN_IF_ERROR(kind);
    scope.targets.push_back({*kind, object.name});
  }
  return scope;
}

Result<std::vector<NamedObject>> ScopeFlags::Named() const {
  if (already_named) return *already_named;
  if (!kustomization.empty()) {
    if (manifests.empty() && !recursive) return ReadKustomization(kustomization);
    return Misuse("-k cannot be given with -f or -R", "", "leave out one of them");
  }
  if (!manifests.empty()) return ReadManifests(manifests, recursive);
  const auto has_slash = [](const std::string& word) {
    return word.find('/') != std::string::npos;
  };
  if (arguments.empty() || std::ranges::any_of(arguments, has_slash))
    return SplitAtSlashes(arguments);
  std::vector<NamedObject> split;
  for (const std::string& type : ListedTypes(arguments.front())) {
    if (arguments.size() == 1) split.push_back({type, ""});
    for (const std::string& name : std::span(arguments).subspan(1)) {
      // It would stand for every object of the type.
      if (name.empty()) return Misuse("a name is empty", "a shell variable may be unset");
      split.push_back({type, name});
    }
  }
  return split;
}

Result<model::Kind> JudgedKind(std::string_view spelling, const KindFinder& find) {
  const std::optional<model::Kind> kind = model::KindSpelled(spelling);
  if (kind && (*kind)->judged) return *kind;

  std::vector<std::string> spellings;
  for (const model::Kind kind : model::AllKinds()) {
    if (!kind->judged || kind->custom) continue;
    spellings.push_back(Lowercase(kind->name));
    spellings.emplace_back(kind->plural);
    if (!kind->short_name.empty()) spellings.emplace_back(kind->short_name);
  }
  const std::string lower = Lowercase(spelling);
  const std::string_view word = Split(lower, '.').front();
  // Every short name is close to every other: "cm" is no misspelt "rc".
  std::string next_step = kind || word.size() <= 3 ? "" : DidYouMean(word, spellings);
  constexpr std::array<std::string_view, 5> kNeverRead{"secret", "secrets", "configmap",
                                                       "configmaps", "cm"};
  if (!kind && find && std::ranges::count(kNeverRead, lower) == 0) {
    const Result<model::Kind> custom = find(spelling);
    // A misspelling is told before a cluster that cannot be asked.
    if (custom || (next_step.empty() && custom.error().code != ErrorCode::kNotFound)) return custom;
    if (next_step.empty() && custom.error().next_step.starts_with("did you"))
      next_step = custom.error().next_step;
  }
  if (next_step.empty()) next_step = "choose from " + Join(JudgedPlurals(), ", ");
  return Misuse(fmt::format("'{}' is not a type whose status can be checked", spelling), "",
                next_step);
}

Result<> RequireNamedObjects(const model::Cluster& cluster, const verify::Scope& scope) {
  for (const verify::Target& target : scope.targets) {
    if (target.name.empty()) continue;
    std::string ns = target.ns.empty() ? scope.ns : target.ns;
    if (!target.kind->namespaced) ns.clear();
    const model::Symbol name(target.name);
    bool found = cluster.FindMeta({target.kind, model::Symbol(ns), name}) != nullptr;
    if (ns.empty())
      cluster.ForEachMeta(target.kind,
                          [&](const model::Meta& meta) { found |= meta.name == name; });
    // A manifest may name it beside what was dumped. It is then a gap.
    const bool unread = target.kind->optional && scope.targets.size() > 1 &&
                        cluster.coverage.Of(target.kind, ns) == model::Extent::kAbsent;
    if (!found && !unread) return Fail(MissingObject(cluster, target, ns));
  }
  return {};
}

}  // namespace truestatus::cli
