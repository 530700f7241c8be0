#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/cluster.h"

namespace truestatus::verify {

struct Target {
  model::Kind kind;
  std::string name;  // Empty for all of the kind.
  std::string ns;    // From a manifest that names one; else the Scope's applies.
};

// What is judged: the objects that it picks, and the chain below each of them. It never limits
// which children are read.
struct Scope {
  std::string ns;  // Empty for all namespaces.
  std::vector<Target> targets;
  std::optional<model::Selector> selector;
  std::vector<model::UnjudgedObject> unjudged;  // What a manifest names besides the targets.

  bool Picks(model::Kind kind, const model::Meta& meta) const;
};

// The objects that the scope picks, sorted.
std::vector<model::ObjectKey> Picked(const model::Cluster& cluster, const Scope& scope);

// `--ignore RULE[:KIND/NAMESPACE/NAME]`. Each part is a glob.
struct Ignore {
  std::string rule;
  std::string kind = "*";  // In lower case: "deployment".
  std::string ns = "*";
  std::string name = "*";

  bool Covers(std::string_view rule_name, const model::ObjectKey& object) const;
};

}  // namespace truestatus::verify
