#pragma once

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <iostream>
#include <list>
#include <memory>

#include "base/clock.h"

namespace truestatus {
inline namespace fixtures {

// Runs its threads one at a time, each until it waits. When all of them wait, it jumps to the first
// timeout. So a test of many threads takes no real time, and goes the same way on every run.
class FakeClock : public Clock {
 public:
  Instant Now() const override { return now_; }
  Duration elapsed() const { return Since(Instant()); }

  bool Wait(std::condition_variable_any& /*changed*/, std::unique_lock<std::mutex>& lock,
            Duration timeout, const std::stop_token& stop,
            const std::function<bool()>& ready) override {
    if (ready()) return true;
    std::mutex& mutex = *lock.mutex();
    lock.unlock();
    const auto turn = Enqueue(Now() + timeout, [&] {
      const std::scoped_lock guard(mutex);
      return stop.stop_requested() || ready();
    });
    RunNext();
    turn->wait(false);
    lock.lock();
    return ready();
  }

  std::jthread Spawn(std::function<void(std::stop_token)> work) override {
    const auto turn = Enqueue(Now(), [] { return true; });
    return std::jthread([this, turn, work = std::move(work)](const std::stop_token& stop) {
      turn->wait(false);
      work(stop);
      RunNext();
    });
  }

 private:
  struct Waiter {
    Instant deadline;
    std::function<bool()> ready;
    std::shared_ptr<std::atomic<bool>> turn = std::make_shared<std::atomic<bool>>(false);
  };

  std::shared_ptr<std::atomic<bool>> Enqueue(Instant deadline, std::function<bool()> ready) {
    waiters_.push_back({deadline, std::move(ready)});
    return waiters_.back().turn;
  }

  void RunNext() {
    auto next = std::ranges::find_if(waiters_, [](const Waiter& one) { return one.ready(); });
    if (next == waiters_.end()) {
      next = std::ranges::min_element(waiters_, {}, &Waiter::deadline);
      now_ = std::max(Now(), next->deadline);
    }
    if (elapsed() > std::chrono::hours(2)) {
      std::cerr << "the test would wait for ever\n";
      std::abort();
    }
    const auto turn = next->turn;
    waiters_.erase(next);
    *turn = true;
    turn->notify_one();
  }

  std::atomic<Instant> now_{};
  std::list<Waiter> waiters_;  // Only the thread whose turn it is touches them.
};

}  // namespace fixtures
}  // namespace truestatus
