#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>

#include "monitor/freshness.h"
#include "monitor/monitor.h"
#include "monitor/telemetry.h"

namespace truestatus::monitor {

// Probes the API servers' caches again and again. A proof takes a while, but its end must show at
// once, so a second thread reads each witness every second. For any thread.
class CacheWatch {
 public:
  CacheWatch(std::function<kube::Client()> client, const Options& options, Telemetry& telemetry);

  Freshness freshness() const;
  // Whether every cache that feeds this kind's controller has been probed since then, so that a
  // stale one would be known by now.
  bool ProbedSince(model::Kind kind, Time since) const;

 private:
  Result<> ProbeDue(const std::stop_token& stop);
  void FollowProofs(const std::stop_token& stop);

  const std::function<kube::Client()> client_;
  const Options& options_;
  std::map<std::string, Instant> due_;  // By resource.

  mutable std::mutex mutex_;
  Freshness freshness_;
  live::ApiServers servers_;
  std::map<model::Kind, Time> probed_;  // When the latest probe that has ended began.

  std::jthread probe_thread_;
  std::jthread proof_thread_;
};

}  // namespace truestatus::monitor
