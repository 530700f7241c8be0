#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>

#include "base/time.h"

namespace truestatus {

using Instant = std::chrono::steady_clock::time_point;

// Steady time, and the threads that wait for it. A test passes in one of its own, which moves on
// only when every thread waits.
class Clock {
 public:
  static constexpr Duration kForEver = std::chrono::years(100);

  static Clock& Real();
  virtual ~Clock() = default;

  virtual Instant Now() const;
  // Until `ready`, the timeout or a stop. Returns `ready`.
  virtual bool Wait(std::condition_variable_any& changed, std::unique_lock<std::mutex>& lock,
                    Duration timeout, const std::stop_token& stop,
                    const std::function<bool()>& ready);
  virtual std::jthread Spawn(std::function<void(std::stop_token)> work);

  // False if a stop was requested.
  bool Sleep(Duration time, const std::stop_token& stop = {});
  Duration Since(Instant then) const { return std::chrono::floor<Duration>(Now() - then); }
};

}  // namespace truestatus
