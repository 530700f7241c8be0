#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "kube/write.h"
#include "monitor/rate_limiter.h"
#include "verify/report.h"

namespace truestatus::monitor {

inline constexpr std::string_view kWrongReason = "StatusWrong";
inline constexpr std::string_view kRecoveredReason = "StatusRecovered";

// Decides which Events to post: a warning that stands for as long as an object is wrong, and one
// Event when it recovers. What fails, or its limits hold back, is posted later if it is still true.
class EventRecorder {
 public:
  static constexpr size_t kMostPerMinute = 30;
  static constexpr size_t kMostWarningsPerObject = 3;  // In kObjectWindow.
  static constexpr Seconds kObjectWindow{900};
  // An API server keeps an Event for an hour, unless its --event-ttl says otherwise.
  static constexpr Seconds kRenewAfter{1800};

  std::vector<kube::EventReport> Update(const verify::Report& report,
                                        const model::Cluster& cluster);
  // How the posting of one of those went. Until it is told, it takes it to have gone well.
  void Tried(const kube::EventReport& event, bool posted, Time now);

 private:
  struct Recorded {
    model::Symbol uid;
    bool wrong = false;      // The last Event about it is a warning.
    bool was_wrong = false;  // Before the last warning, which may yet fail.
    Time warn_at;            // When the next warning is due, if it is wrong then.
    // A stored warning that is no older than this is the one that stands.
    Time standing_since = Time::max();
    bool seen_standing = false;
    int failures = 0;  // In a row.
    Time retry_at;
    Time kept_until;  // After that, its past Events limit nothing.
    RateLimiter warnings{kMostWarningsPerObject, kObjectWindow};
  };

  Recorded& Follow(const verify::Finding& finding, const model::Cluster& cluster, Time now);
  void Warn(const verify::Finding& finding, Time now, std::vector<kube::EventReport>& events);

  RateLimiter overall_{kMostPerMinute, Seconds(60)};
  std::unordered_map<model::ObjectKey, Recorded> objects_;
};

}  // namespace truestatus::monitor
