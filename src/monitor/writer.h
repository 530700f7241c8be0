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
#include "monitor/diary.h"
#include "monitor/nudger.h"

namespace truestatus::monitor {

// The monitor's only way to write. It stands for leader, and makes each write on a thread of its
// own, only while it leads.
class Writer {
 public:
  using Job = std::variant<kube::EventReport, Nudge>;
  using Outcomes = std::vector<std::pair<model::ObjectKey, RepairOutcome>>;
  using Postings = std::vector<std::pair<kube::EventReport, bool>>;

  Writer(std::function<kube::Client()> client, std::string lease_ns, std::string lease_name,
         Diary& diary);

  bool Leads() const { return elector_.Term().has_value(); }
  void Submit(Job job);
  // Of the nudges that have ended since the last call, by their finding's object.
  Outcomes TakeOutcomes();
  // Likewise of the Events, each with whether it was posted.
  Postings TakePostings();

 private:
  void Run(const std::stop_token& stop);
  Result<> Attempt(const Job& job, const std::stop_token& stop);
  void Finish(const Job& job, const Result<>& result);

  const std::function<kube::Client()> client_;
  Diary& diary_;
  std::mutex mutex_;
  std::condition_variable_any submitted_;
  std::deque<Job> jobs_;
  Outcomes outcomes_;
  Postings postings_;
  kube::Elector elector_;
  std::jthread thread_;  // It ends before the Lease is given up.
};

}  // namespace truestatus::monitor
