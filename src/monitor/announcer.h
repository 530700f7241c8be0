#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "kube/write.h"
#include "monitor/budget.h"
#include "verify/report.h"

namespace truestatus::monitor {

inline constexpr std::string_view kWrongReason = "StatusWrong";
inline constexpr std::string_view kRecoveredReason = "StatusRecovered";

// Decides which Events to post: one when an object turns wrong, and one when it recovers. What its
// limits hold back is posted later, if it is still true then.
class Announcer {
 public:
  static constexpr size_t kMostPerMinute = 30;
  static constexpr size_t kMostWarningsPerObject = 3;  // In kObjectWindow.
  static constexpr Seconds kObjectWindow{900};

  std::vector<kube::EventReport> Update(const verify::Report& report,
                                        const model::Cluster& cluster);

 private:
  struct Announced {
    model::Symbol uid;
    bool wrong = false;
    Budget warnings{kMostWarningsPerObject, kObjectWindow};
  };

  void Warn(const verify::Finding& finding, const model::Cluster& cluster, Time now,
            std::vector<kube::EventReport>& events);

  Budget overall_{kMostPerMinute, Seconds(60)};
  std::unordered_map<model::ObjectKey, Announced> objects_;
};

}  // namespace truestatus::monitor
