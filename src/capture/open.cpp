#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "base/text.h"
#include "capture/capture.h"
#include "capture/player.h"

namespace truestatus::capture {
namespace {

namespace fs = std::filesystem;

constexpr size_t kPeekSize = 4096;
constexpr size_t kReadSize = size_t{64} << 10U;
constexpr Duration kPeekPause{10};

class Input {
 public:
  explicit Input(const std::string& path)
      : descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {}
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  // It consumes nothing, so that what is no capture can still be read as a dump.
  bool IsCapture() const {
    std::array<char, kPeekSize> start{};
    while (true) {
      const bool more_may_come = MoreMayCome();
      const ssize_t got = Peek(start);
      if (got <= 0) return false;
      const auto answer = LooksLikeCapture({start.data(), static_cast<size_t>(got)});
      if (answer || !more_may_come || got == std::ssize(start)) return answer.value_or(false);
      kube::SleepFor(kPeekPause);
    }
  }

  Result<Capture> Read() const {
    Player player;
    std::string buffer(kReadSize, '\0');
    while (true) {
      const ssize_t got = read(descriptor_, buffer.data(), buffer.size());
      if (got == 0) return std::move(player).Finish();
      if (got > 0) {
        RETURN_IF_ERROR(player.Feed({buffer.data(), static_cast<size_t>(got)}));
      } else if (errno != EINTR) {
        return Fail({ErrorCode::kIo, "", std::generic_category().message(errno)});
      }
    }
  }

 private:
  bool MoreMayCome() const {
    pollfd state{.fd = descriptor_, .events = POLLRDHUP};
    return lseek(descriptor_, 0, SEEK_CUR) < 0 && poll(&state, 1, 0) == 0;
  }

  ssize_t Peek(std::span<char> into) const {
    if (const off_t at = lseek(descriptor_, 0, SEEK_CUR); at >= 0) {
      return pread(descriptor_, into.data(), into.size(), at);
    }
    std::array<int, 2> copy{};
    if (pipe2(copy.data(), O_CLOEXEC) != 0) return -1;
    ssize_t got = tee(descriptor_, copy[1], into.size(), 0);
    if (got > 0) got = read(copy[0], into.data(), into.size());
    for (const int end : copy) close(end);
    return got >= 0 ? got : recv(descriptor_, into.data(), into.size(), MSG_PEEK);
  }

  int descriptor_;
};

// Opening and closing a named pipe would cut its writer off. A shell's <(...) stays open.
bool MayPeekAt(const std::string& path) {
  std::error_code ignored;
  return path == "-" || path == "/dev/stdin" || path.starts_with("/dev/fd/") ||
         path.starts_with("/proc/self/fd/") || fs::is_regular_file(path, ignored);
}

struct Found {
  std::vector<std::string> captures;
  std::vector<std::string> others;  // Beside a capture in its folder, and perhaps dumps.
};

void Search(const std::string& path, Found& found) {
  if (MayPeekAt(path)) {
    if (Input(path).IsCapture()) found.captures.push_back(path);
    return;
  }
  std::error_code error;
  for (fs::directory_iterator at(path, error); !error && at != end(at); at.increment(error)) {
    const fs::path& entry = at->path();
    std::error_code ignored;
    const bool is_prose = entry.extension() == ".txt" || entry.extension() == ".md";
    if (fs::is_regular_file(at->symlink_status(ignored)) && Input(entry).IsCapture()) {
      found.captures.push_back(entry);
    } else if (!is_prose && !entry.filename().string().starts_with('.')) {
      found.others.push_back(entry.filename());
    }
  }
}

}  // namespace

bool IsCapture(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && Input(path).IsCapture();
}

Result<std::optional<Capture>> OpenIfCapture(std::span<const std::string> paths) {
  Found found;
  for (const std::string& path : paths) Search(path, found);
  if (found.captures.empty()) return std::nullopt;
  std::ranges::sort(found.captures);
  const std::string& path = found.captures.front();
  const std::string what = fmt::format("cannot read {}", path == "-" ? "standard input" : path);
  if (paths.size() > 1 || found.captures.size() > 1) {
    return Fail({ErrorCode::kUsage, what + " together with other input",
                 "it is a capture, whose verdicts hold only for what it saw",
                 "give --from that one file, and check the rest in a second run"});
  }
  Result<Capture> capture = Input(path).Read();
  if (!capture) {
    const Error& error = capture.error();
    return Fail(
        {error.code, what, error.cause,
         error.next_step.empty() ? "copy the file again, or take a new capture" : error.next_step});
  }
  if (!found.others.empty()) {
    std::ranges::sort(found.others);
    capture->examination.cluster.coverage.Note(
        {.reason = "not-listed",
         .detail = fmt::format("a capture is read alone, so {} beside it went unread",
                               NameSome(found.others))});
  }
  return *std::move(capture);
}

}  // namespace truestatus::capture
