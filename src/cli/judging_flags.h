#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"
#include "verify/scope.h"

namespace truestatus::cli {

Flag& AddGraceFlag(Command& command, Seconds& grace);
void AddIgnoreFlag(Command& command, std::vector<verify::Ignore>& ignores);

std::vector<std::string> RuleNames();
Error UnknownRule(std::string_view name);

}  // namespace truestatus::cli
