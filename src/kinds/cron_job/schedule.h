#pragma once

#include <cctz/time_zone.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/time.h"

namespace truestatus::kinds {

// A schedule in the dialect of the CronJob controller: five fields, or a word such as "@daily".
class Schedule {
 public:
  static std::optional<Schedule> Parse(std::string_view text);

  // The first slot after `after`. As for the controller, there is none beyond five years.
  std::optional<Time> Next(Time after, const cctz::time_zone& zone) const;

  // Whether a change to or from summer time can move its slots.
  bool names_hours_or_days() const;

 private:
  enum Field : uint8_t { kMinute, kHour, kDay, kMonth, kWeekday };

  bool Has(Field field, int value) const { return (fields_[field] >> value & 1U) != 0; }
  bool RunsOn(cctz::civil_day day) const;

  std::array<uint64_t, 5> fields_{};  // A bit for each value, and the highest for a plain "*".
  Seconds every_{0};                  // Of "@every 90m".
};

// By its IANA name, from this machine's zone files.
std::optional<cctz::time_zone> LoadZone(std::string_view name);

}  // namespace truestatus::kinds
