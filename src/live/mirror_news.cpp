#include "live/mirror_news.h"

#include <utility>

namespace truestatus::live {

void NewsQueue::Push(News news, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto has_room = [&] { return queued_.size() < kCapacity; };
  if (!has_room()) has_room_.wait(lock, stop, has_room);
  news.at = std::chrono::steady_clock::now();
  queued_.push_back(std::move(news));
  lock.unlock();
  has_news_.notify_one();
}

void NewsQueue::Take(std::vector<News>& batch, Duration timeout) {
  batch.clear();
  std::unique_lock lock(mutex_);
  has_news_.wait_for(lock, timeout, [&] { return !queued_.empty(); });
  batch.swap(queued_);
  lock.unlock();
  if (batch.size() >= kCapacity) has_room_.notify_all();
}

Duration NewsQueue::Lag() const {
  const std::lock_guard lock(mutex_);
  if (queued_.empty()) return {};
  return std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now() - queued_[0].at);
}

}  // namespace truestatus::live
