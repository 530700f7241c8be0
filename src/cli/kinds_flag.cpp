#include "cli/kinds_flag.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "cli/manifests.h"
#include "kinds/custom/catalog.h"

namespace truestatus::cli {
namespace {

Result<> LoadKindsAt(const std::string& path) {
  std::error_code error;
  const auto unreadable = [](const std::string& name, std::string cause) {
    return Fail({ErrorCode::kBadInput, "cannot read the definitions in " + name, std::move(cause)});
  };
  const auto files =
      std::filesystem::is_directory(path, error) ? ManifestsIn(path, false) : std::vector{path};
  if (!files) return unreadable(path, files.error().cause);
  for (const std::string& name : *files) {
    const std::ifstream file(name, std::ios::binary);
    if (!file) return unreadable(name, std::generic_category().message(errno));
    std::ostringstream text;
    text << file.rdbuf();
    RETURN_IF_ERROR(kinds::Define(text.view(), name));
  }
  return {};
}

std::string ConfigFolder() {
  const char* const config = std::getenv("XDG_CONFIG_HOME");  // NOLINT(concurrency-mt-unsafe)
  const char* const home = std::getenv("HOME");               // NOLINT(concurrency-mt-unsafe)
  if (config != nullptr && *config != '\0') return std::string(config) + "/truestatus/kinds";
  return home != nullptr ? std::string(home) + "/.config/truestatus/kinds" : "";
}

}  // namespace

void AddKindsFlag(Command& command, std::vector<std::string>& paths) {
  command.Option("--kinds", "PATH", paths,
                 "Definitions of custom kinds: a file or a folder. Repeatable.");
}

Result<> LoadKinds(std::span<const std::string> paths) {
  RETURN_IF_ERROR(kinds::DefineShipped());
  std::error_code missing;
  if (std::filesystem::is_directory(ConfigFolder(), missing))
    RETURN_IF_ERROR(LoadKindsAt(ConfigFolder()));
  for (const std::string& path : paths) RETURN_IF_ERROR(LoadKindsAt(path));
  return {};
}

}  // namespace truestatus::cli
