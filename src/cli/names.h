#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "model/kind.h"

// The names of kinds and rules as a user types them, and what to say to a misspelling.
namespace truestatus::cli {

// From any of kubectl's spellings. Fails for a kind that has no status to judge.
Result<model::Kind> JudgedKind(std::string_view spelling);
std::vector<std::string> JudgedPlurals();

std::vector<std::string> RuleNames();
Error UnknownRule(std::string_view name);

}  // namespace truestatus::cli
