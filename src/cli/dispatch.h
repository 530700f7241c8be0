#pragma once

#include <iosfwd>
#include <span>
#include <string>

#include "cli/command.h"

namespace truestatus::cli {

// Runs the verb that the arguments name. Help goes to `out`, and an error to `err`.
ExitCode Dispatch(std::span<const Command> commands, std::span<const std::string> arguments,
                  std::ostream& out, std::ostream& err);

}  // namespace truestatus::cli
