#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace truestatus::cli {

// A log can hold secrets, so it goes to standard error alone, and into no document.
void ShowCrashLog(std::string_view container, std::string_view pod,
                  const Result<std::vector<std::string>>& lines);

}  // namespace truestatus::cli
