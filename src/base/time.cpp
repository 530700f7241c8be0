#include "base/time.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace truestatus {
namespace {

// Takes exactly `digits` digits off the front of `text`; -1 if they are not there.
int TakeNumber(std::string_view& text, size_t digits) {
  if (text.size() < digits) return -1;
  int value = 0;
  for (const char digit : text.substr(0, digits)) {
    if (digit < '0' || digit > '9') return -1;
    value = value * 10 + (digit - '0');
  }
  text.remove_prefix(digits);
  return value;
}

bool TakeOneOf(std::string_view& text, std::string_view characters) {
  if (text.empty() || std::ranges::find(characters, text.front()) == characters.end()) return false;
  text.remove_prefix(1);
  return true;
}

std::optional<Seconds> ParseZone(std::string_view text) {
  TakeOneOf(text, " ");
  if (text.empty() || text == "Z" || text == "z") return Seconds{0};
  const int sign = text.front() == '-' ? -1 : 1;
  if (!TakeOneOf(text, "+-")) return std::nullopt;
  const int hours = TakeNumber(text, 2);
  TakeOneOf(text, ":");
  const int minutes = text.empty() ? 0 : TakeNumber(text, 2);
  if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59 || !text.empty()) return std::nullopt;
  return Seconds{sign * (hours * 3600 + minutes * 60)};
}

std::optional<double> MillisecondsIn(std::string_view unit) {
  constexpr std::array<std::pair<std::string_view, double>, 7> kUnits{
      {{"ns", 1e-6}, {"us", 1e-3}, {"µs", 1e-3}, {"ms", 1}, {"s", 1e3}, {"m", 6e4}, {"h", 3.6e6}}};
  for (const auto& [name, milliseconds] : kUnits) {
    if (name == unit) return milliseconds;
  }
  return std::nullopt;
}

}  // namespace

// A large dump holds millions of times.
[[gnu::flatten]] std::optional<Time> ParseTime(std::string_view text) {
  const auto after = [&](std::string_view separators) {
    return TakeOneOf(text, separators) ? TakeNumber(text, 2) : -1;
  };
  const int year = TakeNumber(text, 4);
  const int month = after("-");
  const int day = after("-");
  const int hour = after("Tt ");
  const int minute = after(":");
  const int second = after(":");
  if (std::min({year, month, day, hour, minute, second}) < 0) return std::nullopt;
  if (TakeOneOf(text, ".,")) {
    text.remove_prefix(std::min(text.find_first_not_of("0123456789"), text.size()));
  }
  const auto date = std::chrono::year{year} / month / day;
  const std::optional<Seconds> zone = ParseZone(text);
  if (!date.ok() || hour > 23 || minute > 59 || second > 60 || !zone) return std::nullopt;
  return std::chrono::sys_days{date} + Seconds{hour * 3600 + minute * 60 + second} - *zone;
}

std::string FormatTime(Time time) {
  const auto midnight = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date{midnight};
  const auto seconds = (time - midnight).count();
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     seconds / 3600, seconds / 60 % 60, seconds % 60);
}

std::optional<Duration> ParseDuration(std::string_view text) {
  constexpr std::string_view kNumber = "0123456789.";
  constexpr double kLongest = 9e12;  // About where Go's own durations end.
  if (text == "0") return Duration{0};
  if (text.empty()) return std::nullopt;
  double total = 0;
  while (!text.empty()) {
    const size_t unit_start = std::min(text.find_first_not_of(kNumber), text.size());
    const size_t unit_end = std::min(text.find_first_of(kNumber, unit_start), text.size());
    double count = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + unit_start, count);
    const auto unit = MillisecondsIn(text.substr(unit_start, unit_end - unit_start));
    if (error != std::errc{} || end != text.data() + unit_start || !unit) return std::nullopt;
    total += count * *unit;
    text.remove_prefix(unit_end);
  }
  if (total > kLongest) return std::nullopt;
  return Duration{static_cast<Duration::rep>(std::ceil(total))};
}

std::string FormatAge(Seconds age) {
  const auto seconds = std::max(age, Seconds{0}).count();
  const auto two_units = [](auto large, char large_unit, auto small, char small_unit) {
    return small == 0 ? fmt::format("{}{}", large, large_unit)
                      : fmt::format("{}{}{}{}", large, large_unit, small, small_unit);
  };
  if (seconds < 60) return fmt::format("{}s", seconds);
  if (seconds < 3600) return two_units(seconds / 60, 'm', seconds % 60, 's');
  if (seconds < 86400) return two_units(seconds / 3600, 'h', seconds / 60 % 60, 'm');
  return two_units(seconds / 86400, 'd', seconds / 3600 % 24, 'h');
}

}  // namespace truestatus
