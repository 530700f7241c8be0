#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <vector>

#include "repair/inquiry.h"
#include "repair/run.h"
#include "repair/standing.h"

namespace truestatus::repair {

// Takes findings up their ladders side by side, within one run's limits. Each turn reads one
// finding's facts afresh and judges them, and only that judgement is ever written from.
class Executor {
 public:
  Executor(const kube::Client& client, const Settings& settings, const Observer& observer,
           std::stop_token stop);

  // Gives each entry its outcome. After an error, some are left as kPlanned.
  Result<> Work(std::span<Entry* const> entries, verify::Examination& examination);

  int64_t writes() const { return writes_; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Task {
    Entry* entry;
    Subject subject;
    Clock::time_point due;
    size_t rung = 0;  // How many of its steps have been made.
    int conflicts = 0;
    std::optional<Clock::time_point> written_at;
    Clock::time_point patient_until;
    std::optional<Clock::time_point> right_since;
    std::optional<Clock::time_point> unsteady_since;
    bool relapsed = false;
    Inquiry inquiry;

    bool open() const { return entry->outcome == Outcome::kPlanned; }
    void Close(Outcome outcome, std::string reason, std::string next_step = "") const;
  };

  Result<> TakeTurn(Task& task, verify::Examination& examination);
  void FollowRight(Task& task) const;
  void FollowUnsteady(Task& task, Seconds grace) const;
  Result<> Climb(Task& task, const verify::Finding& finding,
                 const verify::Examination& examination);
  // Whether the limits allow a write now. If not, the task is put off or closed.
  bool MayWrite(Task& task) const;
  Result<> Send(Task& task, const verify::Finding& finding, Attempt attempt);
  void Await(Task& task, const Attempt& attempt) const;
  Duration HoldFor(const Task& task) const;

  kube::Client writer_;
  kube::Client reader_;  // It ends with a stop.
  const Settings& settings_;
  const Observer& observer_;
  std::stop_token stop_;
  std::vector<Task> tasks_;
  int64_t writes_ = 0;
  Clock::time_point next_write_;
};

}  // namespace truestatus::repair
