#pragma once

#include <span>
#include <string>

#include "cli/command.h"

namespace truestatus::cli {

std::string ProgramHelp(std::span<const Command> commands);
std::string VerbHelp(const Command& command);

// truestatus(1), in roff.
std::string ManPage(std::span<const Command> commands);

}  // namespace truestatus::cli
