#pragma once

#include <string>
#include <string_view>

namespace truestatus::report {

// Text that stays text in XML and HTML, between tags or in a quoted attribute.
std::string Escaped(std::string_view text);

}  // namespace truestatus::report
