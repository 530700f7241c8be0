#include "cli/crash_log.h"

#include <fmt/core.h>

#include <iostream>
#include <set>

#include "base/text.h"
#include "kube/log.h"

namespace truestatus::cli {

void ShowCrashLogs(const kube::Client& client, std::span<const explain::Crash> crashes, int lines,
                   const std::function<std::string(const model::ObjectKey&)>& name_of) {
  constexpr size_t kMostLogs = 3;
  std::set<model::ObjectKey> shown;
  for (const auto& [pod, container, previous] : crashes) {
    if (shown.size() == kMostLogs || !shown.insert(pod).second) continue;
    const auto log = kube::LastLogLines(client, pod, container, previous, lines);
    std::cerr << Printable(
        fmt::format("The log of container {} of {}", container.view(), name_of(pod)));
    if (!log) {
      std::cerr << " cannot be read: " << Printable(log.error().cause) << '\n';
      continue;
    }
    std::cerr << (log->empty() ? " is empty.\n" : " ends:\n");
    for (const std::string& line : *log) std::cerr << "  | " << line << '\n';
  }
}

}  // namespace truestatus::cli
