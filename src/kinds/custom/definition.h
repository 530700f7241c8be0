#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/time.h"
#include "kinds/custom/expression.h"
#include "model/custom.h"

// What a user or we say of a custom kind. docs/custom-kinds.md describes each part.
namespace truestatus::kinds {

struct ChildGroup {
  std::string name;
  model::Kind kind;
  std::string label;
  std::optional<size_t> of;  // An earlier group.
  Tests where;
};

struct WayToCount {
  std::optional<size_t> of;  // Without a group, it is just `amount`.
  Tests where;
  Operand amount{.text = "1"};
  Tests when;
};

struct CountedField {
  std::string path;
  std::vector<WayToCount> ways;
};

struct ConditionRule {
  Tests says;  // The first begins with the field that a finding names.
  Tests only_if;
};

struct Definition {
  model::KindSighting names;
  std::string controller;
  std::vector<ChildGroup> children;
  std::vector<CountedField> counts;
  std::vector<ConditionRule> conditions;
  // Each is empty if it is not given.
  Tests done;
  Tests failed;
  Tests unless;
  bool passive = false;
  std::string min_ready;
  std::string observed_generation = "status.observedGeneration";  // Empty if it may lag.
  Seconds delay{0};
  bool nudge = false;

  std::set<std::string> paths;  // All that it reads of the object.
  std::string json;
  size_t line = 1;  // Where it begins.
};

// Each document of a YAML or JSON file. It adds the kinds of the children to the registry. An error
// names `origin` and the line.
Result<std::vector<Definition>> ParseDefinitions(std::string_view text, const std::string& origin);

}  // namespace truestatus::kinds
