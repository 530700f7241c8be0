#include "explain/warnings.h"

#include <algorithm>

#include "base/text.h"

namespace truestatus::explain {

std::string LatestWarning(const model::Cluster& cluster, const model::Meta& object,
                          std::initializer_list<std::string_view> reasons, std::string_view needle,
                          model::Stamp since) {
  const auto order = [](const model::Event& event) {
    return std::pair(event.meta.touched, event.meta.resource_version);
  };
  const model::Event* latest = nullptr;
  for (const model::Event* event : cluster.WarningsAbout(object)) {
    if (std::ranges::find(reasons, event->reason.view()) == reasons.end()) continue;
    if (event->message.view().find(needle) == std::string_view::npos) continue;
    if (event->meta.touched < since) continue;
    if (latest == nullptr || order(*latest) < order(*event)) latest = event;
  }
  return latest == nullptr ? "" : std::string(Trim(latest->message.view()));
}

std::string EventsUnread(const model::Cluster& cluster, const model::Symbol& ns) {
  const bool read = cluster.coverage.Of(model::Event::kKind, ns.view()) != model::Extent::kAbsent;
  return read ? "" : "Events could say why, but were not read";
}

std::string AgeOf(model::Stamp stamp, Time now) { return FormatAge(now - stamp.time()); }

}  // namespace truestatus::explain
