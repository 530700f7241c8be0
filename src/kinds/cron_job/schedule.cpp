#include "kinds/cron_job/schedule.h"

#include <algorithm>
#include <cctype>
#include <string>
#include <vector>

#include "base/text.h"

namespace truestatus::kinds {
namespace {

constexpr int kStarBit = 63;

struct FieldRange {
  int least;
  int most;
  std::string_view names;  // Of three letters each, from `least` up.
};

constexpr std::array<FieldRange, 5> kFieldRanges{{{0, 59},
                                                  {0, 23},
                                                  {1, 31},
                                                  {1, 12, "janfebmaraprmayjunjulaugsepoctnovdec"},
                                                  {0, 6, "sunmontuewedthufrisat"}}};

constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kScheduleWords{
    {{"@yearly", "0 0 1 1 *"},
     {"@annually", "0 0 1 1 *"},
     {"@monthly", "0 0 1 * *"},
     {"@weekly", "0 0 * * 0"},
     {"@daily", "0 0 * * *"},
     {"@midnight", "0 0 * * *"},
     {"@hourly", "0 * * * *"}}};

// -1 if it is neither a number nor a name.
int64_t ValueIn(const FieldRange& range, std::string_view word) {
  const size_t at = word.size() == 3 ? range.names.find(Lowercase(word)) : std::string_view::npos;
  if (at != std::string_view::npos && at % 3 == 0) return range.least + static_cast<int>(at / 3);
  return ParseInteger(word).value_or(-1);
}

// "*", "5", "1-5", "*/10" or "5/10". 0 if it is none of these.
uint64_t ParseScheduleTerm(const FieldRange& range, std::string_view term) {
  const std::vector<std::string_view> stepped = Split(term, '/');
  const std::vector<std::string_view> ends = Split(stepped.front(), '-');
  const bool star = ends.front() == "*" || ends.front() == "?";
  const int64_t step = stepped.size() == 2 ? ParseInteger(stepped.back()).value_or(0) : 1;
  const int64_t first = star ? range.least : ValueIn(range, ends.front());
  const bool open = star || (ends.size() == 1 && stepped.size() == 2);
  const int64_t last = open ? range.most : ValueIn(range, ends.back());
  if (stepped.size() > 2 || ends.size() > 2 || step < 1 || first < range.least || last > range.most)
    return 0;
  uint64_t bits = star && step == 1 ? uint64_t{1} << kStarBit : 0;
  for (int64_t value = first; value <= last; value += std::min<int64_t>(step, kStarBit))
    bits |= uint64_t{1} << value;
  return bits;
}

}  // namespace

std::optional<Schedule> Schedule::Parse(std::string_view text) {
  Schedule schedule;
  if (constexpr std::string_view kEvery = "@every "; text.starts_with(kEvery)) {
    const std::optional<Duration> every = ParseDuration(text.substr(kEvery.size()));
    if (!every) return std::nullopt;
    schedule.every_ = std::max(Seconds{1}, std::chrono::floor<Seconds>(*every));
    return schedule;
  }
  for (const auto& [word, meaning] : kScheduleWords) {
    if (text == word) text = meaning;
  }
  std::string spaced(Trim(text));
  std::ranges::replace(spaced, '\t', ' ');
  std::vector<std::string_view> fields = Split(spaced, ' ');
  std::erase(fields, "");
  if (fields.size() != kFieldRanges.size()) return std::nullopt;
  for (size_t at = 0; at < fields.size(); ++at) {
    for (const std::string_view term : Split(fields[at], ',')) {
      const uint64_t bits = ParseScheduleTerm(kFieldRanges[at], term);
      if (bits == 0 && !term.empty()) return std::nullopt;
      schedule.fields_[at] |= bits;
    }
  }
  return schedule;
}

bool Schedule::names_hours_or_days() const {
  return every_ == Seconds{0} && !(Has(kHour, kStarBit) && Has(kDay, kStarBit) &&
                                   Has(kMonth, kStarBit) && Has(kWeekday, kStarBit));
}

// Where both the day of the month and that of the week are given, either will do.
bool Schedule::RunsOn(cctz::civil_day day) const {
  const bool by_date = Has(kDay, day.day());
  const bool by_weekday = Has(kWeekday, (static_cast<int>(cctz::get_weekday(day)) + 1) % 7);
  const bool needs_both = Has(kDay, kStarBit) || Has(kWeekday, kStarBit);
  return Has(kMonth, day.month()) && (needs_both ? by_date && by_weekday : by_date || by_weekday);
}

std::optional<Time> Schedule::Next(Time after, const cctz::time_zone& zone) const {
  if (every_ > Seconds{0}) return after + every_;
  cctz::civil_minute at(cctz::convert(after, zone));
  for (const auto last_year = at.year() + 5; at.year() <= last_year;) {
    if (!RunsOn(cctz::civil_day(at))) {
      at = cctz::civil_day(at) + 1;
    } else if (!Has(kHour, at.hour())) {
      at = cctz::civil_hour(at) + 1;
    } else {
      if (Has(kMinute, at.minute())) {
        // Summer time skips some times of day, and its end has others twice.
        const cctz::time_zone::civil_lookup slot = zone.lookup(at);
        const bool exists = slot.kind != cctz::time_zone::civil_lookup::SKIPPED;
        if (exists && slot.post > after) return slot.pre > after ? slot.pre : slot.post;
      }
      ++at;
    }
  }
  return std::nullopt;
}

std::optional<cctz::time_zone> LoadZone(std::string_view name) {
  // The library would take a path for a name.
  const auto fits = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '/' || letter == '_' || letter == '-' ||
           letter == '+';
  };
  cctz::time_zone zone;
  const bool plain =
      !name.starts_with('/') && name != "localtime" && std::ranges::all_of(name, fits);
  return plain && cctz::load_time_zone(std::string(name), &zone) ? std::optional(zone)
                                                                 : std::nullopt;
}

}  // namespace truestatus::kinds
