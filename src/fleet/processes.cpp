#include "fleet/processes.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <exception>
#include <string_view>
#include <system_error>
#include <thread>

namespace truestatus::fleet {
namespace {

struct Child {
  size_t index;
  pid_t pid;
  int channel;  // Its answer comes through it, and it ends when this is closed.
};

tl::unexpected<Error> ProcessFailed(std::string what, std::string cause) {
  return Fail({ErrorCode::kIo, std::move(what), std::move(cause),
               "check the limits on memory and processes, or report a bug"});
}

// It must never return or throw into the frames that it shares with its parent.
[[noreturn]] void BeChild(const Work& work, int channel) {
  try {
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    std::thread([channel] {
      char never_sent = 0;
      while (read(channel, &never_sent, 1) < 0 && errno == EINTR) continue;
      _exit(1);
    }).detach();
    const std::string answer = work();
    for (std::string_view left = answer; !left.empty();) {
      const ssize_t written = write(channel, left.data(), left.size());
      if (written < 0 && errno != EINTR) _exit(1);
      if (written > 0) left.remove_prefix(static_cast<size_t>(written));
    }
    _exit(0);
  } catch (const std::exception&) {
    _exit(1);
  }
}

Result<Child> Fork(size_t index, const Work& work, const std::vector<Child>& siblings) {
  const auto failed = [](int number) {
    return ProcessFailed("cannot start a process", std::generic_category().message(number));
  };
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) return failed(errno);
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  const pid_t pid = fork();
  const int number = errno;
  if (pid <= 0) close(ends[0]);
  if (pid == 0) {
    for (const Child& sibling : siblings) close(sibling.channel);
    BeChild(work, ends[1]);
  }
  close(ends[1]);
  if (pid < 0) return failed(number);
  return Child{index, pid, ends[0]};
}

// Takes what the child has sent. Returns whether it has ended.
bool Hear(const Child& child, Result<std::string>& answer) {
  std::array<char, 65536> buffer{};
  const ssize_t size = read(child.channel, buffer.data(), buffer.size());
  if (size > 0) answer->append(buffer.data(), static_cast<size_t>(size));
  if (size > 0 || (size < 0 && errno == EINTR)) return false;
  int status = 0;
  waitpid(child.pid, &status, 0);
  close(child.channel);
  if (status != 0) {
    answer = ProcessFailed(
        "the process that read it did not finish",
        WIFSIGNALED(status) ? fmt::format("it was killed by signal {}", WTERMSIG(status)) : "");
  }
  return true;
}

}  // namespace

std::vector<Result<std::string>> InProcesses(size_t count, size_t width,
                                             const std::function<Result<Work>(size_t)>& prepare,
                                             const std::function<void(size_t)>& on_wait) {
  constexpr int kPatienceMs = 200;
  std::vector<Result<std::string>> answers(count);
  std::vector<Child> running;
  for (size_t next = 0; next < count || !running.empty();) {
    if (next < count && running.size() < width) {
      const Result<Child> child =
          prepare(next).and_then([&](const Work& work) { return Fork(next, work, running); });
      if (child) running.push_back(*child);
      if (!child) answers[next] = Fail(child.error());
      ++next;
      continue;
    }
    on_wait(next - running.size());
    std::vector<pollfd> channels;
    for (const Child& child : running) channels.push_back({.fd = child.channel, .events = POLLIN});
    poll(channels.data(), channels.size(), kPatienceMs);
    for (auto at = std::ssize(running) - 1; at >= 0; --at) {
      const auto child = running.begin() + at;
      if (channels.begin()[at].revents != 0 && Hear(*child, answers[child->index]))
        running.erase(child);
    }
  }
  return answers;
}

}  // namespace truestatus::fleet
