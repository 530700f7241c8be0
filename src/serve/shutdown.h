#pragma once

#include <optional>

#include "base/time.h"
#include "serve/descriptor.h"

namespace truestatus::serve {

// Turns SIGTERM and SIGINT into something to wait for. A second signal ends the process as usual.
// Only one may exist at a time.
class Shutdown {
 public:
  Shutdown();
  Shutdown(const Shutdown&) = delete;
  Shutdown& operator=(const Shutdown&) = delete;
  ~Shutdown();

  // Whether an end has been asked for. Any number of threads may wait.
  bool Wait(std::optional<Duration> at_most = std::nullopt) const;
  // As a signal would.
  void Request() const;

 private:
  Descriptor event_;
};

}  // namespace truestatus::serve
