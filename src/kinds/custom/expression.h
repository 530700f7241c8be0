#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

// The tests of a definition: paths, and a few comparisons. See docs/custom-kinds.md.
namespace truestatus::kinds {

struct Operand {
  enum class Type : uint8_t {
    kLiteral,
    kField,    // Of the object. "len(spec.pods)" is one too.
    kMember,   // A field of the member that is being counted, or a word such as "ready".
    kRelated,  // A field of the member's owner or namesake in `group`.
    kSize,     // How many members `group` has.
  };

  Type type = Type::kLiteral;
  std::string text;
  std::string group;
};

struct Comparison {
  Operand left;
  std::string op;  // Empty for an operand on its own, and "not" for its negation.
  Operand right;
};

struct Test {
  std::vector<Comparison> any;
  std::string text;
};

using Tests = std::vector<Test>;  // All must hold.

// One step of a path: "labels[app]" is "labels" and "app".
struct PathStep {
  std::string_view name;
  std::string_view key;
};

// Empty unless it is a path.
std::vector<PathStep> SplitPath(std::string_view path);

// These fail with only a cause.
Result<Operand> ParseOperand(std::string_view word);
Result<Test> ParseTest(std::string_view text);

// Gives an operand that is not a literal as text: "" if it is absent, and a list a line each.
using Evaluate = std::function<std::string(const Operand&)>;

bool Holds(const Test& test, const Evaluate& evaluate);
bool Holds(const Tests& tests, const Evaluate& evaluate);

}  // namespace truestatus::kinds
