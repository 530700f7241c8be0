#include "serve/shutdown.h"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>

namespace truestatus::serve {
namespace {

std::atomic<int> shutdown_event = -1;

void HandleEndSignals(void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  for (const int signal : {SIGTERM, SIGINT}) sigaction(signal, &action, nullptr);
}

}  // namespace

Shutdown::Shutdown() : event_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  shutdown_event = event_.get();
  HandleEndSignals([](int) { eventfd_write(shutdown_event, 1); });
}

Shutdown::~Shutdown() { HandleEndSignals(SIG_DFL); }

bool Shutdown::Wait(std::optional<Duration> at_most) const {
  const int timeout =
      at_most ? static_cast<int>(std::clamp<int64_t>(at_most->count(), 0, INT_MAX)) : -1;
  // The event is never read, so it stays set for every waiter.
  pollfd watched{event_.get(), POLLIN, 0};
  int ready = 0;
  do {
    ready = poll(&watched, 1, timeout);
  } while (ready < 0 && errno == EINTR);
  return ready > 0;
}

void Shutdown::Request() const { eventfd_write(event_.get(), 1); }

}  // namespace truestatus::serve
