#include "report/embedded.h"

#include <array>
#include <utility>

namespace truestatus::report {

std::string_view Embedded(std::string_view name) {
  static constexpr auto kFiles = std::to_array<std::pair<std::string_view, std::string_view>>({
#include "embedded_files.inc"
  });
  for (const auto& [file, text] : kFiles) {
    if (file == name) return text;
  }
  return "";
}

}  // namespace truestatus::report
