#pragma once

#include <optional>
#include <type_traits>
#include <utility>
#include <variant>

#include "base/clock.h"

namespace truestatus {

// Work on a thread of its own, which is stopped when the Task goes.
template <typename T = std::monostate>
class Task {
 public:
  explicit Task(Clock& clock) : clock_(clock) {}
  ~Task() { Cancel(); }

  // `work` takes a std::stop_token. Earlier work is cancelled.
  template <typename Work>
  void Start(Work work) {
    Cancel();
    thread_ = clock_.Spawn([this, work = std::move(work)](const std::stop_token& stop) {
      T result{};
      if constexpr (std::is_same_v<T, std::monostate>) {
        work(stop);
      } else {
        result = work(stop);
      }
      const std::scoped_lock lock(mutex_);
      result_ = std::move(result);
      ended_.notify_all();
    });
  }

  // Started, and its result not yet taken.
  bool started() const { return thread_.joinable(); }

  // Empty if the work has not ended within `patience`.
  std::optional<T> Take(Duration patience = {}, const std::stop_token& stop = {}) {
    std::unique_lock lock(mutex_);
    const auto ended = [&] { return result_.has_value(); };
    if (!started() || !clock_.Wait(ended_, lock, patience, stop, ended)) return std::nullopt;
    thread_.join();
    return std::exchange(result_, std::nullopt);
  }

  void RequestStop() { thread_.request_stop(); }

  void Cancel() {
    RequestStop();
    Take(Clock::kForEver);
  }

 private:
  Clock& clock_;
  std::mutex mutex_;
  std::condition_variable_any ended_;
  std::optional<T> result_;
  std::jthread thread_;
};

}  // namespace truestatus
