#pragma once

namespace truestatus::serve {

// Turns SIGTERM and SIGINT into something that one thread can wait for or ask about. A second
// signal ends the process as usual. Only one may exist at a time.
class Shutdown {
 public:
  Shutdown();
  Shutdown(const Shutdown&) = delete;
  ~Shutdown();

  void Wait() const;
  bool requested() const;
  // As a signal would.
  void Request() const;
};

}  // namespace truestatus::serve
