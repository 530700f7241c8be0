#include "verify/sightings.h"

#include <algorithm>
#include <iterator>
#include <optional>

namespace truestatus::verify {
namespace {

bool SameError(const Field& before, const Field& now) {
  const auto error = [](const Field& field) -> std::optional<int64_t> {
    const auto* reported = std::get_if<int64_t>(&field.reported);
    const auto* actual = std::get_if<int64_t>(&field.actual);
    if (reported == nullptr || actual == nullptr) return std::nullopt;
    return *reported - *actual;
  };
  return error(now) && error(now) == error(before);
}

using SightingsByPath = std::unordered_multimap<std::string_view, const Sighting*>;

void CarryOver(const SightingsByPath& earlier, Sighting& sighting) {
  for (auto [at, end] = earlier.equal_range(sighting.field.path); at != end; ++at) {
    const Sighting& before = *at->second;
    if (before.rule != sighting.rule || before.object != sighting.object) continue;
    if (before.field.reported == sighting.field.reported) {
      sighting.same_report_since = std::min(sighting.same_report_since, before.same_report_since);
    }
    if (SameError(before.field, sighting.field)) {
      sighting.same_error_since = std::min(sighting.same_error_since, before.same_error_since);
    }
  }
}

}  // namespace

std::vector<Time> Sightings::Record(const model::ObjectKey& unit, std::span<const Finding> findings,
                                    Time now, bool trust_witnesses) {
  const auto previous = by_unit_.extract(unit);
  if (findings.empty()) return {};
  SightingsByPath earlier;
  if (!previous.empty()) {
    for (const Sighting& sighting : previous.mapped()) {
      earlier.emplace(sighting.field.path, &sighting);
    }
  }
  std::vector<Sighting>& current = by_unit_[unit];
  std::vector<Time> lasted_since;
  for (const Finding& finding : findings) {
    const Time start = trust_witnesses ? std::min(now, finding.since.value_or(now)) : now;
    Time since = start;
    for (const Field& field : finding.fields) {
      Sighting sighting{std::string(finding.rule), finding.object, field, start, start};
      CarryOver(earlier, sighting);
      since = std::min({since, sighting.same_report_since, sighting.same_error_since});
      current.push_back(std::move(sighting));
    }
    lasted_since.push_back(since);
  }
  return lasted_since;
}

void Sightings::RecordTakeover(Time acquired) {
  constexpr size_t kMostKept = 64;
  takeovers_.insert(acquired);
  if (takeovers_.size() > kMostKept) takeovers_.erase(takeovers_.begin());
}

Seconds Sightings::TakeoverDelay(Time since, Seconds wait) const {
  const auto too_late = takeovers_.lower_bound(since + wait);
  if (too_late == takeovers_.begin()) return Seconds{0};
  return std::max(Seconds{0}, *std::prev(too_late) - since);
}

}  // namespace truestatus::verify
