#include "base/quantity.h"

#include <array>
#include <charconv>
#include <cmath>
#include <utility>

namespace truestatus {

std::optional<double> ParseQuantity(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, long double>, 16> kSuffixes{{
      {"", 1e9L},
      {"m", 1e6L},
      {"Ki", 0x1p10L * 1e9L},
      {"Mi", 0x1p20L * 1e9L},
      {"Gi", 0x1p30L * 1e9L},
      {"Ti", 0x1p40L * 1e9L},
      {"Pi", 0x1p50L * 1e9L},
      {"Ei", 0x1p60L * 1e9L},
      {"n", 1.0L},
      {"u", 1e3L},
      {"k", 1e12L},
      {"M", 1e15L},
      {"G", 1e18L},
      {"T", 1e21L},
      {"P", 1e24L},
      {"E", 1e27L},
  }};
  if (text.starts_with('+')) text.remove_prefix(1);
  long double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || !(std::abs(number) < 1e100L)) return std::nullopt;
  text.remove_prefix(static_cast<size_t>(end - text.data()));
  for (const auto& [suffix, billionths] : kSuffixes) {
    if (suffix == text) return static_cast<double>(std::round(number * billionths));
  }
  return std::nullopt;
}

}  // namespace truestatus
