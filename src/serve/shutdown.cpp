#include "serve/shutdown.h"

#include <semaphore.h>

#include <csignal>

namespace truestatus::serve {
namespace {

sem_t end_requests;  // A signal handler may post to a semaphore, and do little else.

void HandleEndSignals(void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  for (const int signal : {SIGTERM, SIGINT}) sigaction(signal, &action, nullptr);
}

}  // namespace

Shutdown::Shutdown() {
  sem_init(&end_requests, 0, 0);
  HandleEndSignals([](int) { sem_post(&end_requests); });
}

Shutdown::~Shutdown() { HandleEndSignals(SIG_DFL); }

void Shutdown::Wait() const {
  while (sem_wait(&end_requests) != 0) continue;  // A signal has interrupted it.
}

bool Shutdown::requested() const {
  int requests = 0;
  return sem_getvalue(&end_requests, &requests) == 0 && requests > 0;
}

void Shutdown::Request() const { sem_post(&end_requests); }

}  // namespace truestatus::serve
