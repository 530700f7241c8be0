#include "capture/whole_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "capture/records.h"

namespace truestatus::capture {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kScratchName = ".truestatus-XXXXXX";

}  // namespace

bool IsCapture(const std::string& path) {
  if (std::error_code missing; !fs::is_regular_file(path, missing)) return false;
  std::string start(kMagic.size(), '\0');
  gzFile file = gzopen(path.c_str(), "rbe");  // It reads plain files too.
  gzread(file, start.data(), start.size());
  gzclose(file);
  return start == kMagic;
}

Result<> WholeFile::Open() {
  std::error_code error;
  if (path_ == "-") {
    if (isatty(STDOUT_FILENO) != 0) return Failure("it is compressed, and this is a terminal");
  } else {
    target_ = fs::weakly_canonical(fs::absolute(path_, error), error);
    if (error) return Failure(error.message());
    RETURN_IF_ERROR(CheckTarget());
  }
  std::string name =
      (path_ == "-" ? fs::temp_directory_path(error) : target_.parent_path()) / kScratchName;
  descriptor_ = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor_ < 0 || unlink(name.c_str()) != 0) return Failure();
  gzip_ = gzdopen(descriptor_, "wb");
  return gzip_ != nullptr ? Result<>() : Failure();
}

Result<> WholeFile::CheckTarget() const {
  std::error_code error;
  const fs::file_status status = fs::status(target_, error);
  if (fs::is_directory(status) || !target_.has_filename()) return Failure("it names a folder");
  if (!fs::exists(status)) return {};
  if (!fs::is_regular_file(status)) return Failure("it is no ordinary file");
  if (fs::file_size(target_, error) == 0 || IsCapture(target_)) return {};
  Error refusal = Failure("that file exists, and is not a capture").value();
  refusal.next_step = "name a new file first, and give a manifest to -f";
  return Fail(std::move(refusal));
}

Result<> WholeFile::Append(std::string_view bytes) {
  return gzfwrite(bytes.data(), 1, bytes.size(), gzip_) == bytes.size() ? Result<>() : Failure();
}

Result<> WholeFile::Commit() {
  if (gzflush(gzip_, Z_FINISH) != Z_OK) return Failure();
  if (path_ == "-") return CopyTo(STDOUT_FILENO) ? Result<>() : Failure();
  std::string name = target_.parent_path() / kScratchName;
  const int named = mkostemp(name.data(), O_CLOEXEC);
  if (named < 0) return Failure();
  // A file may have been put at the target meanwhile.
  Result<> done = CopyTo(named) && fsync(named) == 0 ? CheckTarget() : Failure();
  if (done && rename(name.c_str(), target_.c_str()) != 0) done = Failure();
  if (!done) unlink(name.c_str());
  close(named);
  return done;
}

bool WholeFile::CopyTo(int descriptor) const {
  std::array<char, BUFSIZ> buffer{};
  for (off_t at = 0;;) {
    const ssize_t got = pread(descriptor_, buffer.data(), buffer.size(), at);
    if (got <= 0) return got == 0;
    const ssize_t written = write(descriptor, buffer.data(), got);
    if (written < 0) return false;
    at += written;
  }
}

tl::unexpected<Error> WholeFile::Failure(std::string cause) const {
  return Fail(
      {ErrorCode::kIo,
       fmt::format("cannot write the capture to {}", path_ == "-" ? "standard output" : path_),
       std::move(cause), "name a file in a folder that you may write to, and that has room"});
}

}  // namespace truestatus::capture
