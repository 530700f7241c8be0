#pragma once

#include <chrono>
#include <future>
#include <optional>
#include <thread>
#include <utility>

#include "base/time.h"

namespace truestatus::rollout {

// Slow work on a thread of its own, so that the wait for the rollout goes on meanwhile. It is
// stopped when the Errand goes.
template <typename T>
class Errand {
 public:
  // `work` takes a std::stop_token.
  template <typename Work>
  void Start(Work work) {
    std::packaged_task<T(std::stop_token)> task(std::move(work));
    result_ = task.get_future();
    thread_ = std::jthread(std::move(task));
  }

  // Started, and its result not yet taken.
  bool out() const { return result_.valid(); }

  std::optional<T> Take(Duration patience = Duration{0}) {
    if (!out() || result_.wait_for(patience) != std::future_status::ready) return std::nullopt;
    return result_.get();
  }

  void Cancel() {
    thread_ = {};
    result_ = {};
  }

 private:
  std::future<T> result_;
  std::jthread thread_;
};

}  // namespace truestatus::rollout
