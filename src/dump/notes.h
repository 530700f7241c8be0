#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"

// What collectors note down in plain text beside the objects.
namespace truestatus::dump {

// The first line of must-gather's `timestamp`: "2021-08-03 12:11:56.915 +0200 CEST m=+1.65".
std::optional<Time> ParseGatherTime(std::string_view text);

// `date --utc`: "Fri Feb 11 19:23:39 UTC 2022". Other zones go by ambiguous names, and give
// nothing.
std::optional<Time> ParseUtcDate(std::string_view text);

// The server's version in the text of `kubectl version`, old or new; empty if it has none.
std::string ParseKubectlVersion(std::string_view text);

// The time in "support-bundle-2022-04-11T11_23_45/...", as if the collector's clock showed UTC.
std::optional<Time> ParseBundleName(std::string_view path);

}  // namespace truestatus::dump
