#pragma once

#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <string>
#include <string_view>
#include <utility>

#include "base/text.h"

namespace truestatus::report {

// Text that stays text in XML and HTML, between tags or in a quoted attribute.
inline std::string Escaped(std::string_view text) {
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
  std::string escaped = Printable(text);
  for (const auto& [plain, spelt] : kReplacements) boost::replace_all(escaped, plain, spelt);
  return escaped;
}

}  // namespace truestatus::report
