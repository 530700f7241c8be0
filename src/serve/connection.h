#pragma once

#include <atomic>
#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/time.h"
#include "serve/descriptor.h"
#include "serve/tls.h"

namespace truestatus::serve {

// One client's socket, with or without TLS. No call outlasts the time that was last allowed.
class Connection {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr Clock::time_point kNotWaiting = Clock::time_point::max();

  Connection(Descriptor socket, Session session);

  // For all that follows together, so that a trickle of bytes does not prolong it.
  void Allow(Duration time);
  // It is we who take time now, not the client.
  void StopWaiting() { waiting_since_ = kNotWaiting; }
  bool timed_out() const { return Clock::now() >= deadline_; }

  bool Handshake();
  // Appends to `buffer`. False once nothing more will come.
  bool Read(std::string& buffer);
  bool Write(std::string_view bytes);
  // Discards what the client still sends, for a moment: closing at once would reset the connection,
  // and the reply might be lost.
  void Finish();
  std::optional<Identity> client() const;
  bool on_loopback() const;

  // These two are for any thread.
  Clock::time_point waiting_since() const { return waiting_since_; }
  void Interrupt();

 private:
  // Calls `attempt` until it no longer has to wait for the socket. Returns 0 for a failure.
  template <typename Attempt>
  size_t Persist(int16_t events, Attempt attempt);

  Descriptor socket_;
  Session session_;
  Clock::time_point deadline_;
  std::atomic<Clock::time_point> waiting_since_{Clock::now()};
};

}  // namespace truestatus::serve
