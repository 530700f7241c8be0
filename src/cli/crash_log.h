#pragma once

#include <functional>
#include <span>
#include <string>

#include "explain/standing.h"
#include "kube/client.h"

namespace truestatus::cli {

// Shows that many last lines for each of the first three pods. A log can hold secrets, so it goes
// to standard error alone, and into no document.
void ShowCrashLogs(const kube::Client& client, std::span<const explain::Crash> crashes, int lines,
                   const std::function<std::string(const model::ObjectKey&)>& name_of);

}  // namespace truestatus::cli
