#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

#include "base/error.h"
#include "base/time.h"
#include "model/object.h"

// What a Mirror's threads tell the one that holds its cluster.
namespace truestatus::live {

using Instant = std::chrono::steady_clock::time_point;

namespace news {

struct ListBegan {};
struct Listed {
  model::Object object;
};
struct ListEnded {};
struct Changed {
  model::Object object;
};
struct Deleted {
  model::ObjectKey key;
};
// The feed is not keeping up its objects.
struct Interrupted {
  Error why;
};
// It is asking to watch again. A server gives no sign that it has agreed, but no refusal.
struct Resuming {};
// It is forbidden or not served.
struct Refused {
  Error why;
};

// The rest belong to no feed.
struct Pulse {
  Time server_time;
  std::string server_version;
};
struct NoPulse {
  Error why;
};
struct Compared {
  uint64_t ticket = 0;
  std::optional<Error> failure;
};

}  // namespace news

struct News {
  size_t feed = 0;
  std::variant<news::ListBegan, news::Listed, news::ListEnded, news::Changed, news::Deleted,
               news::Interrupted, news::Resuming, news::Refused, news::Pulse, news::NoPulse,
               news::Compared>
      what;
  Instant at;  // When it was queued.
};

// From many threads to one. When it is full the senders wait, and so in the end does the server.
class NewsQueue {
 public:
  static constexpr size_t kCapacity = 1024;

  // A stop ends the waiting, and never loses the news.
  void Push(News news, const std::stop_token& stop);
  // Replaces `batch` with all that is queued, waiting up to `timeout` for there to be any.
  void Take(std::vector<News>& batch, Duration timeout);
  Duration Lag() const;

 private:
  mutable std::mutex mutex_;
  std::condition_variable has_news_;
  std::condition_variable_any has_room_;
  std::vector<News> queued_;
};

}  // namespace truestatus::live
