#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"
#include "cli/manifests.h"
#include "verify/scope.h"

namespace truestatus::cli {

// Finds a kind that is not built in, by any of kubectl's spellings. kNotFound if there is none.
using KindFinder = std::function<Result<model::Kind>(std::string_view spelling)>;

// What to judge, said as to kubectl.
struct ScopeFlags {
  std::string ns;
  bool all_namespaces = false;
  std::string selector;
  std::vector<std::string> arguments;  // TYPE, TYPE NAME..., TYPE/NAME..., TYPE,TYPE or "all".
  std::vector<std::string> manifests;
  bool recursive = false;
  std::string kustomization;
  // If set, it is what Named() gives.
  std::optional<Result<std::vector<NamedObject>>> already_named;

  bool from_files() const { return !manifests.empty() || !kustomization.empty(); }

  void AddNamespacesTo(Command& command);  // -n, -A
  void AddTo(Command& command);            // Those, -l, -f, -R and the arguments.
  void AddKustomizeTo(Command& command);   // -k, for a verb that goes by Named().

  // What the arguments or the manifests name. It may read standard input, so call it once.
  Result<std::vector<NamedObject>> Named() const;

  // The targets keep the order given. `default_ns` applies without -n and -A; empty means all.
  // It calls Named().
  Result<verify::Scope> ToScope(std::string_view default_ns,
                                const KindFinder& find = nullptr) const;
};

// From any of kubectl's spellings. Fails for a kind that has no status to judge.
Result<model::Kind> JudgedKind(std::string_view spelling, const KindFinder& find = nullptr);

// Fails with kNotFound and the nearest match if the scope names an object that the cluster lacks.
Result<> RequireNamedObjects(const model::Cluster& cluster, const verify::Scope& scope);

}  // namespace truestatus::cli
