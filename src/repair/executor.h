#pragma once

#include <span>
#include <stop_token>
#include <vector>

#include "repair/readiness.h"
#include "repair/run.h"
#include "repair/subject.h"

namespace truestatus::repair {

// Drives the loops of many findings side by side, within one run's limits. Each turn reads one
// finding's facts afresh and judges them, and only that judgement is ever written from.
class Executor {
 public:
  Executor(const kube::Client& client, const Settings& settings, const Observer& observer,
           const std::stop_token& stop)
      : writer_(client),
        reader_(client.Cancellable(stop)),
        settings_(settings),
        observer_(observer) {}

  // Gives each entry its outcome. After an error, some are left as kPlanned.
  Result<> Work(std::span<Entry* const> entries, verify::Examination& examination);

  int64_t writes() const { return writes_; }

 private:
  struct Case {
    Entry* entry;
    Subject subject;
    Duration due{0};
    LoopState state;
    ReadinessCheck readiness;
  };

  Duration Now() const { return reader_.clock().Since({}); }
  Result<> TakeTurn(Case& one, verify::Examination& examination);
  // Whether the limits allow a write now. If not, the case is put off or closed.
  bool MayWrite(Case& one) const;
  Result<> Send(Case& one, const verify::Finding& finding, Attempt attempt);

  kube::Client writer_;
  kube::Client reader_;  // It ends with a stop.
  const Settings& settings_;
  const Observer& observer_;
  std::vector<Case> cases_;
  int64_t writes_ = 0;
  Duration next_write_{0};
};

}  // namespace truestatus::repair
