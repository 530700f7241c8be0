#include "report/style.h"

#include <array>

#include "base/text.h"

namespace truestatus::report {

Tone ToneOf(verify::Verdict verdict) {
  switch (verdict) {
    case verify::Verdict::kOk:
      return Tone::kGood;
    case verify::Verdict::kSettling:
      return Tone::kQuiet;
    case verify::Verdict::kUnknown:
    case verify::Verdict::kSuspect:
      return Tone::kCaution;
    case verify::Verdict::kWrong:
      return Tone::kBad;
  }
  return Tone::kPlain;
}

std::string Style::operator()(Tone tone, std::string_view text) const {
  // By Tone. Only the eight basic colours, which the user's theme keeps readable.
  constexpr std::array kAttributes{"0", "1", "2", "32", "33", "1;31", "36"};
  if (!colour || tone == Tone::kPlain || text.empty()) return Printable(text);
  return std::string("\x1b[") + kAttributes.at(static_cast<size_t>(tone)) + "m" + Printable(text) +
         "\x1b[0m";
}

}  // namespace truestatus::report
