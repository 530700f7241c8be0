#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "verify/finding.h"

namespace truestatus::report {

enum class Tone : uint8_t { kPlain, kStrong, kQuiet, kGood, kCaution, kBad, kCommand };

Tone ToneOf(verify::Verdict verdict);

// How text is dressed for one stream.
struct Style {
  bool colour = false;

  // `text` made Printable, and coloured if the stream takes colour. Paint each piece only once.
  std::string operator()(Tone tone, std::string_view text) const;
};

}  // namespace truestatus::report
