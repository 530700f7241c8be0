#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace truestatus {

// Kubernetes dates its statuses in whole seconds, and so do we.
using Time = std::chrono::sys_seconds;
using Seconds = std::chrono::seconds;
using Duration = std::chrono::milliseconds;

// Reads RFC 3339 with any zone. Fractions are dropped. As in YAML, a space may stand for the "T",
// and a time with no zone is UTC.
std::optional<Time> ParseTime(std::string_view text);

// "2026-03-01T10:00:00Z".
std::string FormatTime(Time time);

// Reads a duration as Go and kubectl do: "90s", "1h30m", "1.5m", "250ms", "0". Never negative.
std::optional<Duration> ParseDuration(std::string_view text);

// The two largest units: "45s", "2h47m", "3d4h".
std::string FormatAge(Seconds age);

}  // namespace truestatus
