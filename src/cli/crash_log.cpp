#include "cli/crash_log.h"

#include <fmt/core.h>

#include <iostream>

#include "base/text.h"

namespace truestatus::cli {

void ShowCrashLog(std::string_view container, std::string_view pod,
                  const Result<std::vector<std::string>>& lines) {
  std::cerr << Printable(fmt::format("The log of container {} of {}", container, pod));
  if (!lines) {
    std::cerr << " cannot be read: " << Printable(lines.error().cause) << '\n';
    return;
  }
  std::cerr << (lines->empty() ? " is empty.\n" : " ends:\n");
  for (const std::string& line : *lines) std::cerr << "  | " << line << '\n';
}

}  // namespace truestatus::cli
