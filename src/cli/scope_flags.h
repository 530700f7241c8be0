#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"
#include "verify/scope.h"

namespace truestatus::cli {

// What to judge, said as to kubectl.
struct ScopeFlags {
  std::string ns;
  bool all_namespaces = false;
  std::string selector;
  std::vector<std::string> arguments;  // TYPE, TYPE NAME..., TYPE/NAME..., TYPE,TYPE or "all".
  std::vector<std::string> manifests;
  bool recursive = false;

  void AddNamespaceTo(Command& command);      // -n
  void AddAllNamespacesTo(Command& command);  // -A
  void AddSelectorTo(Command& command);       // -l
  void AddArgumentsTo(Command& command);      // TYPE[/NAME]...
  void AddManifestsTo(Command& command);      // -f, -R
  void AddTo(Command& command);               // All of the above.

  // The targets keep the order given. `default_ns` applies without -n and -A; empty means all.
  // It may read standard input, so call it once.
  Result<verify::Scope> ToScope(std::string_view default_ns) const;
};

struct TypeAndName {
  std::string type;  // As it was typed.
  std::string name;  // Empty for all of the type.
};

// Takes the arguments apart, whatever types they name. "all" becomes the types that it stands for.
Result<std::vector<TypeAndName>> SplitArguments(std::span<const std::string> arguments);

// Fails with kNotFound and the nearest match if the scope names an object that the cluster lacks.
Result<> RequireNamedObjects(const model::Cluster& cluster, const verify::Scope& scope);

}  // namespace truestatus::cli
