#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <unordered_set>

#include "live/reflector.h"
#include "monitor/nudger.h"
#include "serve/log.h"
#include "serve/server.h"
#include "verify/report.h"

namespace truestatus::monitor {

// Counts and logs what happens to the monitor. Everything is counted, but what repeats is logged
// only now and then. For any thread.
class Telemetry {
 public:
  Telemetry();

  void Trouble(std::string_view message, const Error& error);
  void Survived(live::WatchError what, std::optional<model::Kind> kind, const Error& error);
  void Contradiction(const verify::Finding& finding);
  void Repair(RepairOutcome outcome, const model::ObjectKey& object);
  void EventPosted(const Result<>& result);
  void AddTo(serve::Metrics& metrics) const;

  // Logs what has turned wrong or stale since the last report, and what has ceased to be. Only for
  // the thread that judges.
  void Changes(const verify::Report& report);

  serve::Log log;
  serve::Refusals refusals;

 private:
  // Whether the latest lines on this topic leave room for another. Topics must be few.
  bool MayLog(const std::string& topic, size_t most_per_minute);

  serve::Counter watch_errors_;
  serve::Counter contradictions_;
  serve::Counter repairs_;
  serve::Counter events_;
  std::mutex topics_mutex_;
  std::map<std::string, RateLimiter> topics_;

  std::unordered_set<model::ObjectKey> wrong_;
  std::set<std::pair<std::string, std::string>> stale_;  // Server and resource.
  bool controller_manager_stopped_ = false;
};

}  // namespace truestatus::monitor
