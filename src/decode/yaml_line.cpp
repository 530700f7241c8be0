#include "decode/yaml_line.h"

#include <algorithm>
#include <array>

namespace truestatus::decode {
namespace {

using ByteSet = std::array<bool, 256>;

constexpr ByteSet PrintableBut(std::string_view left_out) {
  ByteSet set{};
  for (char byte = ' '; byte <= '~'; ++byte) {
    set[static_cast<unsigned char>(byte)] = left_out.find(byte) == std::string_view::npos;
  }
  return set;
}

bool Has(const ByteSet& set, char byte) { return set[static_cast<unsigned char>(byte)]; }

// The first position from `at` on whose byte is not in the set.
size_t Span(const ByteSet& set, std::string_view text, size_t at) {
  while (at < text.size() && Has(set, text[at])) ++at;
  return at;
}

std::optional<BareScalar> ReadQuoted(std::string_view content) {
  static constexpr ByteSet kInDoubleQuotes = PrintableBut("\"\\");
  static constexpr ByteSet kInSingleQuotes = PrintableBut("'");
  const char quote = content.front();
  const size_t end = Span(quote == '"' ? kInDoubleQuotes : kInSingleQuotes, content, 1);
  if (!content.substr(end).starts_with(quote)) return std::nullopt;
  return BareScalar{content.substr(1, end - 1), true, content.substr(end + 1)};
}

std::optional<BareScalar> ReadPlain(std::string_view content) {
  static constexpr ByteSet kStarts = PrintableBut(" ?:,[]{}#&*!|>%@`");
  static constexpr ByteSet kGoesOn = PrintableBut(":#");
  if (!Has(kStarts, content.front()) || YamlLine{0, content}.is_entry()) return std::nullopt;
  const auto is_harmless = [&](size_t at) {
    return content[at] == ':' ? at + 1 < content.size() && content[at + 1] != ' '
                              : content[at] == '#' && content[at - 1] != ' ';
  };
  size_t end = Span(kGoesOn, content, 1);
  while (end < content.size() && is_harmless(end)) end = Span(kGoesOn, content, end + 1);
  if (content[end - 1] == ' ') return std::nullopt;
  return BareScalar{content.substr(0, end), false, content.substr(end)};
}

}  // namespace

std::optional<BareScalar> ReadBareScalar(std::string_view content) {
  if (content.empty()) return std::nullopt;
  const bool quoted = content.front() == '"' || content.front() == '\'';
  return quoted ? ReadQuoted(content) : ReadPlain(content);
}

YamlLine TakeYamlLine(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  if (line.ends_with('\r')) line.remove_suffix(1);
  const size_t indent = std::min(line.find_first_not_of(' '), line.size());
  return {indent, line.substr(indent)};
}

}  // namespace truestatus::decode
