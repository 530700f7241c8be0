#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kube/date_clock.h"
#include "kube/delta.h"

namespace truestatus::live {

// How the reading goes, beyond any one watch.
struct Health {
  kube::DateClock dates;
  std::string server_version;
  Result<> pulse;
  Result<> comparison;    // The latest one with fresh reads.
  uint64_t compared = 0;  // The ticket of the last that succeeded.
};

struct Batch {
  struct Item {
    size_t source = 0;  // The position of its collection.
    Instant at;
    kube::Delta delta;
  };

  std::vector<Item> items;
  Health health;  // As of the last item.
};

// From an Informer's threads to the one that holds its cluster.
class DeltaQueue {
 public:
  explicit DeltaQueue(Clock& clock) : clock_(clock) {}

  // When it is full, a sender that can be stopped waits, and so in the end does the server. No
  // delta is ever lost.
  void Push(size_t source, kube::Delta delta, const std::stop_token& stop = {}) {
    std::unique_lock lock(mutex_);
    const auto has_room = [&] { return queued_.items.size() < kCapacity; };
    if (!has_room() && stop.stop_possible()) {
      clock_.Wait(changed_, lock, Clock::kForEver, stop, has_room);
    }
    queued_.items.push_back({source, clock_.Now(), std::move(delta)});
    if (queued_.items.size() == 1) changed_.notify_all();
  }

  void Update(const std::function<void(Health&)>& change) {
    const std::scoped_lock lock(mutex_);
    change(queued_.health);
  }

  // Replaces `batch` with all that is queued, waiting up to `timeout` for there to be any.
  void Take(Batch& batch, Duration timeout) {
    batch.items.clear();
    std::unique_lock lock(mutex_);
    clock_.Wait(changed_, lock, timeout, {}, [&] { return !queued_.items.empty(); });
    batch.items.swap(queued_.items);
    batch.health = queued_.health;
    changed_.notify_all();
  }

  // How long the oldest delta has been waiting.
  Duration Lag() const {
    const std::scoped_lock lock(mutex_);
    return queued_.items.empty() ? Duration() : clock_.Since(queued_.items.front().at);
  }

 private:
  static constexpr size_t kCapacity = 1024;

  Clock& clock_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  Batch queued_;
};

}  // namespace truestatus::live
