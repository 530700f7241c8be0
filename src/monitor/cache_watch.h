#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "monitor/freshness.h"
#include "monitor/telemetry.h"

namespace truestatus::monitor {

struct CacheWatchOptions {
  std::function<kube::Client()> client;
  std::vector<std::string> apiservers;
  std::string ns;
  Duration interval;  // 0 for no probes. It is stretched for a resource with many objects.
};

// Probes the API servers' caches again and again. A proof takes a while, but its end must show at
// once, so a second thread reads each witness every second. For any thread.
class CacheWatch {
 public:
  CacheWatch(CacheWatchOptions options, Telemetry& telemetry);

  std::shared_ptr<const Freshness> freshness() const;
  // Whether every cache that feeds this kind's controller has been probed since then, so that a
  // stale one would be known by now.
  bool ProbedSince(model::Kind kind, Time since) const;

 private:
  void ProbeRegularly(const std::stop_token& stop);
  Result<> ProbeDue(const std::stop_token& stop);
  void FollowProofs(const std::stop_token& stop);
  void Change(const std::function<void(Freshness&)>& change);

  const CacheWatchOptions options_;
  Telemetry& telemetry_;
  std::map<std::string, std::chrono::steady_clock::time_point> due_;  // By resource.

  mutable std::mutex mutex_;
  std::shared_ptr<const Freshness> freshness_ = std::make_shared<Freshness>();
  live::ApiServers servers_;
  std::map<model::Kind, Time> probed_;  // When the latest probe that has ended began.

  std::jthread probe_thread_;
  std::jthread proof_thread_;
};

}  // namespace truestatus::monitor
