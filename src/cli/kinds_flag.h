#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "cli/command.h"

namespace truestatus::cli {

void AddKindsFlag(Command& command, std::vector<std::string>& paths);

// The shipped definitions, those in the user's config folder, and those at `paths`. Call it before
// anything is read.
Result<> LoadKinds(std::span<const std::string> paths);

}  // namespace truestatus::cli
