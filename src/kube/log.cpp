#include "kube/log.h"

#include "base/text.h"
#include "kube/resource.h"

namespace truestatus::kube {

Result<std::vector<std::string>> LastLogLines(const Client& client, const model::ObjectKey& pod,
                                              const model::Symbol& container, bool previous,
                                              int count) {
  constexpr size_t kLongestLogLine = 400;
  const Result<std::string> text =
      client.Fetch({.path = PathOf(pod, "log"),
                    .query = {{"container", container.str()},
                              {"previous", previous ? "true" : "false"},
                              {"tailLines", std::to_string(count)},
                              {"limitBytes", "1048576"}},
                    .accept = "*/*",
                    .action = "read the log of " + pod.str(),
                    .timeout = Seconds{3},
                    .retry = false});
  RETURN_IF_ERROR(text);
  std::vector<std::string> lines;
  for (std::string_view line : Split(*text, '\n')) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.empty()) continue;
    lines.push_back(Printable(line.substr(0, kLongestLogLine)) +
                    (line.size() > kLongestLogLine ? "..." : ""));
  }
  if (std::ssize(lines) > count) lines.erase(lines.begin(), lines.end() - count);
  return lines;
}

}  // namespace truestatus::kube
