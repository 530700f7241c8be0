#include "base/quantity.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/text.h"

namespace truestatus {
namespace {

constexpr std::array<std::string_view, 10> kPowersOf1000{"n", "u", "m", "",  "k",
                                                         "M", "G", "T", "P", "E"};
constexpr std::array<std::string_view, 7> kPowersOf1024{"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};

// Far above what the API stores, and low enough that millions of them add up.
constexpr Quantity kLargest = Quantity{1} << 100U;

// Whether it is still in range.
bool Multiply(Quantity& amount, int factor, int64_t times) {
  for (; times > 0 && amount != 0 && amount <= kLargest; --times) amount *= factor;
  return amount <= kLargest;
}

}  // namespace

std::optional<Quantity> ParseQuantity(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789."));
  const std::string_view suffix = text.substr(number.size());
  if (number.empty() || number == "." || std::ranges::count(number, '.') > 1) return std::nullopt;
  Quantity amount = 0;
  for (const char digit : number) {
    if (digit == '.') continue;
    if (!Multiply(amount, 10, 1)) return std::nullopt;
    amount += digit - '0';
  }
  const size_t point = number.find('.');
  int64_t tens = point == std::string_view::npos ? 9 : 9 - std::ssize(number.substr(point + 1));

  if (const auto* power = std::ranges::find(kPowersOf1000, suffix); power != kPowersOf1000.end()) {
    tens += 3 * (power - kPowersOf1000.begin()) - 9;
  } else if (power = std::ranges::find(kPowersOf1024, suffix); power != kPowersOf1024.end()) {
    if (!Multiply(amount, 1024, power - kPowersOf1024.begin())) return std::nullopt;
  } else {
    const auto exponent = ParseInteger(suffix.substr(suffix.substr(1).starts_with('+') ? 2 : 1));
    if (!exponent || (suffix[0] != 'e' && suffix[0] != 'E')) return std::nullopt;
    tens += std::clamp<int64_t>(*exponent, INT32_MIN, INT32_MAX);
  }
  if (!Multiply(amount, 10, tens)) return std::nullopt;
  for (; tens < 0 && amount > 1; ++tens) amount = (amount + 9) / 10;
  return negative ? -amount : amount;
}

std::string FormatQuantity(Quantity amount, bool bytes) {
  if (amount == 0) return "0";
  const auto shorten = [](Quantity number, int base, const auto& suffixes) {
    size_t power = 0;
    for (; number % base == 0 && power + 1 < suffixes.size(); ++power) number /= base;
    return fmt::format("{}{}", number, suffixes[power]);
  };
  std::string decimal = shorten(amount, 1000, kPowersOf1000);
  if (!bytes || amount % kWhole != 0) return decimal;
  std::string binary = shorten(amount / kWhole, 1024, kPowersOf1024);
  return binary.size() < decimal.size() ? binary : decimal;
}

}  // namespace truestatus
