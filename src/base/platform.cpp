#include "base/platform.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#if defined(__APPLE__)
extern "C" char** environ;
#else
#include <malloc.h>
#endif

namespace truestatus {

char** EnvironmentVariables() { return environ; }

#if defined(__APPLE__)

void ReturnLargeBlocks() {}

void KeepTheHeapSmall() {}

int OpenPipe(std::array<int, 2>& ends) {
  if (pipe(ends.data()) != 0) return errno;
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  return 0;
}

std::string_view InvokedAs() { return getprogname(); }

// The libcurl that we bring would look in the folder where it was built.
const char* SystemAuthorities() { return "/etc/ssl/cert.pem"; }

#else

void ReturnLargeBlocks() {
  mallopt(M_MMAP_THRESHOLD, 128 * 1024);  // NOLINT(concurrency-mt-unsafe)
}

void KeepTheHeapSmall() {
  mallopt(M_ARENA_MAX, 1);  // NOLINT(concurrency-mt-unsafe)
  ReturnLargeBlocks();
}

int OpenPipe(std::array<int, 2>& ends) { return pipe2(ends.data(), O_CLOEXEC) == 0 ? 0 : errno; }

std::string_view InvokedAs() { return program_invocation_short_name; }

const char* SystemAuthorities() { return nullptr; }

#endif

}  // namespace truestatus
