#include "base/clock.h"

namespace truestatus {

Clock& Clock::Real() {
  static Clock clock;
  return clock;
}

Instant Clock::Now() const { return std::chrono::steady_clock::now(); }

bool Clock::Wait(std::condition_variable_any& changed, std::unique_lock<std::mutex>& lock,
                 Duration timeout, const std::stop_token& stop,
                 const std::function<bool()>& ready) {
  return changed.wait_for(lock, stop, timeout, ready);
}

std::jthread Clock::Spawn(std::function<void(std::stop_token)> work) {
  return std::jthread(std::move(work));
}

bool Clock::Sleep(Duration time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;
  Wait(never, lock, time, stop, [] { return false; });
  return !stop.stop_requested();
}

}  // namespace truestatus
