#include "report/wrap.h"

#include <algorithm>

#include "base/text.h"

namespace truestatus::report {
namespace {

bool StartsCodePoint(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80; }

}  // namespace

size_t Columns(std::string_view text) { return std::ranges::count_if(text, StartsCodePoint); }

std::vector<std::string> Wrap(std::string_view text, size_t width) {
  std::vector<std::string> lines;
  for (const std::string_view paragraph : Split(text, '\n')) {
    const std::vector<std::string_view> words = Split(paragraph, ' ');
    lines.emplace_back(words.front());
    for (const std::string_view word : std::span(words).subspan(1)) {
      if (Columns(lines.back()) + 1 + Columns(word) > width) {
        lines.emplace_back(word);
      } else {
        lines.back().append(" ").append(word);
      }
    }
  }
  return lines;
}

std::string Shorten(std::string_view text, size_t width) {
  constexpr std::string_view kEllipsis = "...";
  if (Columns(text) <= width) return std::string(text);
  std::string kept;
  size_t columns = kEllipsis.size();
  for (const char byte : text) {
    if (StartsCodePoint(byte) && ++columns > width) break;
    kept += byte;
  }
  return kept.append(kEllipsis.substr(0, width));
}

}  // namespace truestatus::report
