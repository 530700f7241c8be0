#include "serve/shutdown.h"

#include <atomic>
#include <chrono>
#include <csignal>
#include <thread>

namespace truestatus::serve {
namespace {

// A signal handler may set this, and do little else. macOS has no unnamed semaphores to post to.
std::atomic<bool> end_requested;

void HandleEndSignals(void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  for (const int signal : {SIGTERM, SIGINT}) sigaction(signal, &action, nullptr);
}

}  // namespace

Shutdown::Shutdown() {
  end_requested = false;
  HandleEndSignals([](int) { end_requested = true; });
}

Shutdown::~Shutdown() { HandleEndSignals(SIG_DFL); }

void Shutdown::Wait() const {
  while (!end_requested) std::this_thread::sleep_for(std::chrono::milliseconds(100));
}

bool Shutdown::requested() const { return end_requested; }

void Shutdown::Request() const { end_requested = true; }

}  // namespace truestatus::serve
