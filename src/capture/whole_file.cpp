#include "capture/whole_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <random>
#include <system_error>

#include "capture/capture.h"

namespace truestatus::capture {
namespace {

bool WriteAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

}  // namespace

WholeFile::~WholeFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!scratch_path_.empty()) unlink(scratch_path_.c_str());
}

Result<> WholeFile::Open() {
  namespace fs = std::filesystem;
  std::error_code error;
  if (path_ == "-") {
    if (isatty(STDOUT_FILENO) != 0) return Failure("it is compressed, and this is a terminal");
    return OpenIn(fs::temp_directory_path(error));
  }
  target_ = fs::weakly_canonical(fs::absolute(path_, error), error);
  if (error) return Failure(error.message());
  RETURN_IF_ERROR(CheckTarget());
  return OpenIn(target_.parent_path());
}

Result<> WholeFile::CheckTarget() const {
  namespace fs = std::filesystem;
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

Result<> WholeFile::OpenIn(const std::filesystem::path& folder) {
  // A file with no name leaves nothing behind. Commit names it through /proc.
  if (access("/proc/self/fd", X_OK) == 0) {
    descriptor_ = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
  }
  if (descriptor_ >= 0) return {};
  std::string name = folder / ".truestatus-XXXXXX";
  descriptor_ = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor_ < 0) return SystemFailure();
  scratch_path_ = std::move(name);
  return {};
}

Result<> WholeFile::Append(std::string_view bytes) {
  return WriteAll(descriptor_, bytes) ? Result<>() : SystemFailure();
}

Result<> WholeFile::Commit() {
  if (path_ == "-") return CopyToStandardOutput();
  if (fsync(descriptor_) != 0) return SystemFailure();
  RETURN_IF_ERROR(CheckTarget());  // A file may have been put there meanwhile.
  if (scratch_path_.empty()) {
    // A link cannot replace a file, but a rename can.
    std::string name =
        target_.parent_path() / fmt::format(".truestatus-{:x}", std::random_device()());
    const std::string self = fmt::format("/proc/self/fd/{}", descriptor_);
    if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      return SystemFailure();
    }
    scratch_path_ = std::move(name);
  }
  if (rename(scratch_path_.c_str(), target_.c_str()) != 0) return SystemFailure();
  scratch_path_.clear();
  return {};
}

Result<> WholeFile::CopyToStandardOutput() {
  std::array<char, BUFSIZ> buffer{};
  for (off_t at = 0;;) {
    const ssize_t got = pread(descriptor_, buffer.data(), buffer.size(), at);
    if (got == 0) return {};
    if (got < 0 || !WriteAll(STDOUT_FILENO, {buffer.data(), static_cast<size_t>(got)})) {
      return SystemFailure();
    }
    at += got;
  }
}

tl::unexpected<Error> WholeFile::Failure(std::string cause) const {
  return Fail(
      {ErrorCode::kIo,
       fmt::format("cannot write the capture to {}", path_ == "-" ? "standard output" : path_),
       std::move(cause), "name a file in a folder that you may write to, and that has room"});
}

tl::unexpected<Error> WholeFile::SystemFailure() const {
  return Failure(std::generic_category().message(errno));
}

}  // namespace truestatus::capture
