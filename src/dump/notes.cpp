#include "dump/notes.h"

#include <algorithm>
#include <array>
#include <ctime>
#include <vector>

#include "base/text.h"

namespace truestatus::dump {
namespace {

// The first line of must-gather's `timestamp`: "2021-08-03 12:11:56.915 +0200 CEST m=+1.65".
std::optional<Time> ParseGatherTime(std::string_view text) {
  const std::vector<std::string_view> words = Split(Trim(text.substr(0, text.find('\n'))), ' ');
  if (words.size() < 3) return std::nullopt;
  return ParseTime(std::string(words[0]).append("T").append(words[1]).append(words[2]));
}

// `date --utc`: "Fri Feb 11 19:23:39 UTC 2022". Other zones go by ambiguous names, and give
// nothing.
std::optional<Time> ParseUtcDate(std::string_view text) {
  // As the C, American and British locales have it.
  constexpr std::array kForms{"%a %b %d %H:%M:%S UTC %Y", "%a %b %d %I:%M:%S %p UTC %Y",
                              "%a %d %b %Y %I:%M:%S %p UTC", "%a %d %b %H:%M:%S UTC %Y",
                              "%a %d %b %Y %H:%M:%S UTC"};
  const std::string line(Trim(text));
  for (const char* form : kForms) {
    std::tm parts{};
    const char* const end = strptime(line.c_str(), form, &parts);
    if (end != nullptr && *end == '\0') return Time{Seconds{timegm(&parts)}};
  }
  return std::nullopt;
}

// The server's version in the text of `kubectl version`, old or new; empty if it has none.
std::string ParseKubectlVersion(std::string_view text) {
  for (const std::string_view line : Split(text, '\n')) {
    // OpenShift's "Server Version" is its own release, which does not start with "v1.".
    if (!line.starts_with("Server Version:") && !line.starts_with("Kubernetes Version:")) continue;
    const size_t start = line.find("v1.");
    if (start == std::string_view::npos) continue;
    return std::string(line.substr(start, line.find_first_of("\" \r", start) - start));
  }
  return "";
}

}  // namespace

bool ReadNote(const std::string& file, const Slot& slot, std::string_view text,
              Assembly& assembly) {
  if (slot.purpose == Purpose::kGatherTime || slot.purpose == Purpose::kDate) {
    const auto time = slot.purpose == Purpose::kDate ? ParseUtcDate(text) : ParseGatherTime(text);
    assembly.NoteCaptureTime(time);
    return time.has_value();
  }
  if (slot.purpose == Purpose::kKubectlVersion) {
    const std::string version = ParseKubectlVersion(text);
    assembly.NoteServerVersion(version);
    return !version.empty();
  }
  if (slot.purpose != Purpose::kFailedList) return false;
  const bool has_message = text.find('"') != std::string_view::npos;
  if (has_message) {
    const bool forbidden = text.find("forbidden") != std::string_view::npos;
    assembly.coverage().Note(
        {std::string((*slot.kind)->name), "", forbidden ? "forbidden" : "failed", file});
  }
  return true;
}

std::optional<Time> ParseBundleName(std::string_view path) {
  constexpr std::string_view kPrefix = "support-bundle-";
  constexpr size_t kTimeLength = 19;
  const size_t start = path.rfind(kPrefix);
  if (start == std::string_view::npos) return std::nullopt;
  std::string time(path.substr(start + kPrefix.size(), kTimeLength));
  std::ranges::replace(time, '_', ':');
  return ParseTime(time);
}

}  // namespace truestatus::dump
