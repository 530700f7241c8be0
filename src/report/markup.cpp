#include "report/markup.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"

namespace truestatus::report {

std::string Escaped(std::string_view text) {
  // XML has no way at all to spell the last two, nor the controls that Printable takes out.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kReplacements{{
      {"&", "&amp;"},
      {"<", "&lt;"},
      {">", "&gt;"},
      {"\"", "&quot;"},
      {"'", "&#39;"},
      {"\xEF\xBF\xBE", "\\ufffe"},
      {"\xEF\xBF\xBF", "\\uffff"},
  }};
  const std::string printable = Printable(text);
  std::string escaped;
  for (std::string_view rest = printable; !rest.empty();) {
    const auto* found = std::ranges::find_if(kReplacements, [&](const auto& replacement) {
      return rest.starts_with(replacement.first);
    });
    const bool plain = found == kReplacements.end();
    escaped += plain ? rest.substr(0, 1) : found->second;
    rest.remove_prefix(plain ? 1 : found->first.size());
  }
  return escaped;
}

}  // namespace truestatus::report
