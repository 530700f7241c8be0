#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>
#include <variant>
#include <vector>

#include "kube/lease_elector.h"
#include "kube/write.h"
#include "monitor/monitor.h"
#include "monitor/nudger.h"
#include "monitor/telemetry.h"

namespace truestatus::monitor {

// The monitor's only way to write. It stands for leader, and makes each write on a thread of its
// own, only while it leads.
class Writer {
 public:
  using Job = std::variant<kube::EventReport, Nudge>;
  using Results = std::vector<std::pair<Job, Result<>>>;

  Writer(std::function<kube::Client()> client, const Options& options, Telemetry& telemetry);

  bool Leads() const { return elector_.Term().has_value(); }
  void Submit(Job job);
  // Of the jobs that have ended since the last call.
  Results TakeResults();

 private:
  void Run(const std::stop_token& stop);
  Result<> Attempt(const Job& job, const std::stop_token& stop);
  void Finish(const Job& job, const Result<>& result);

  const std::function<kube::Client()> client_;
  Telemetry& telemetry_;
  std::mutex mutex_;
  std::condition_variable_any submitted_;
  std::deque<Job> jobs_;
  Results results_;
  kube::Elector elector_;
  std::jthread thread_;  // It ends before the Lease is given up.
};

}  // namespace truestatus::monitor
