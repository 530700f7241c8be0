#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "kube/connection.h"

// When a request may be sent again.
namespace truestatus::kube {

// The least time to wait before trying a request again, after `tries` tries. Empty to give up.
std::optional<Duration> RetryDelay(const Request& request, const Outcome& outcome, int tries);

// The requests that a server has put off with Retry-After. Until that time its refusal is repeated
// from here, so no caller's loop can ask sooner. For any thread.
class Holds {
 public:
  // One wild header must not blind a monitor for good.
  static constexpr Seconds kLongest{300};

  void Note(const std::string& request, const Response& response, Instant now);
  // The refusal, with the time that is left. Empty if the request may be sent.
  std::optional<Response> On(const std::string& request, Instant now) const;

 private:
  struct Hold {
    Response refusal;
    Instant until;
  };

  mutable std::mutex mutex_;
  std::map<std::string, Hold> holds_;
};

}  // namespace truestatus::kube
