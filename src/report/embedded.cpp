#include "report/embedded.h"

#include <array>

namespace truestatus::report {
namespace {

struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

constexpr auto kEmbeddedFiles = std::to_array<EmbeddedFile>({
#include "embedded_files.inc"
});

}  // namespace

std::string_view Embedded(std::string_view name) {
  for (const EmbeddedFile& file : kEmbeddedFiles) {
    if (file.name == name) return file.text;
  }
  return "";
}

}  // namespace truestatus::report
