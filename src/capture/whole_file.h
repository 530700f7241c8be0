#pragma once

#include <zlib.h>

#include <cerrno>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#include "base/error.h"

namespace truestatus::capture {

// Whether `path` is a regular file that begins as Write makes them, gzipped or not. An archive that
// holds a capture is none.
bool IsCapture(const std::string& path);

// A gzipped file that only its owner may read, and that appears whole or not at all, even if the
// process is killed. Until Commit, whatever is at its path stays as it was. It replaces only a
// capture or an empty file. "-" is standard output.
class WholeFile {
 public:
  explicit WholeFile(std::string path) : path_(std::move(path)) {}
  WholeFile(const WholeFile&) = delete;
  WholeFile& operator=(const WholeFile&) = delete;
  ~WholeFile() { gzclose(gzip_); }

  Result<> Open();
  Result<> Append(std::string_view bytes);
  Result<> Commit();

 private:
  Result<> CheckTarget() const;
  bool CopyTo(int descriptor) const;
  // By default the cause is errno.
  tl::unexpected<Error> Failure(std::string cause = std::generic_category().message(errno)) const;

  std::string path_;
  std::filesystem::path target_;  // With links followed.
  int descriptor_ = -1;           // Of a file with no name, which leaves nothing behind.
  gzFile gzip_ = nullptr;         // Writes to that file, and owns the descriptor.
};

}  // namespace truestatus::capture
