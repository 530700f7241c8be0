#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/error.h"

namespace truestatus::capture {

// A file that only its owner may read, and that appears whole or not at all, even if the process
// is killed. Until Commit, whatever is at its path stays as it was. It replaces only a capture or
// an empty file. "-" is standard output.
class WholeFile {
 public:
  explicit WholeFile(std::string path) : path_(std::move(path)) {}
  WholeFile(const WholeFile&) = delete;
  WholeFile& operator=(const WholeFile&) = delete;
  ~WholeFile();

  Result<> Open();
  Result<> Append(std::string_view bytes);
  Result<> Commit();

 private:
  Result<> CheckTarget() const;
  Result<> OpenIn(const std::filesystem::path& folder);
  Result<> CopyToStandardOutput();
  tl::unexpected<Error> Failure(std::string cause) const;
  tl::unexpected<Error> SystemFailure() const;

  std::string path_;
  std::filesystem::path target_;  // With links followed.
  std::string scratch_path_;      // Empty while the data has no name.
  int descriptor_ = -1;
};

}  // namespace truestatus::capture
