#include "report/style.h"

#include <array>

#include "base/text.h"

namespace truestatus::report {

Tone ToneOf(verify::Verdict verdict) {
  using verify::Verdict;
  if (verdict == Verdict::kOk) return Tone::kGood;
  if (verdict == Verdict::kSettling) return Tone::kQuiet;
  return verdict == Verdict::kWrong ? Tone::kBad : Tone::kCaution;
}

std::string Style::operator()(Tone tone, std::string_view text) const {
  // By Tone. Only the eight basic colours, which the user's theme keeps readable.
  constexpr std::array kAttributes{"0", "1", "2", "32", "33", "1;31", "36"};
  if (!colour || tone == Tone::kPlain || text.empty()) return Printable(text);
  return std::string("\x1b[") + kAttributes.at(static_cast<size_t>(tone)) + "m" + Printable(text) +
         "\x1b[0m";
}

}  // namespace truestatus::report
