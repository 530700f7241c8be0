#pragma once

#include <span>
#include <string>

#include "cli/command.h"

namespace truestatus::cli {

// What may stand for the last of `words`, as kubectl wants it from a plugin: a line for each
// candidate, with a tab before its description, and then ":0" to offer files too, or ":4" not to.
std::string Complete(std::span<const Command> commands, std::span<const std::string> words);

}  // namespace truestatus::cli
