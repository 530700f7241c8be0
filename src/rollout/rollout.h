#pragma once

#include <optional>

#include "rollout/narrator.h"
#include "wait/vigil.h"

namespace truestatus::rollout {

using wait::Scrutiny;

// One workload that is being waited for. No call blocks.
class Rollout {
 public:
  Rollout(live::Engine& engine, const model::Object& workload, const Policy& policy,
          const Console& console);

  // Takes in a later version of the workload, as kubectl's watch would. Others are passed over.
  void See(const model::Object& object);
  // Call it after each Wait of the engine.
  void Step(const Scrutiny& scrutiny);
  // Starts a read of the workload from etcd, if it needs one.
  void ReadIfDue();
  live::Leads Leads() const;

  bool WantsVerdicts() const;
  const std::optional<Result<>>& end() const { return end_; }

 private:
  struct Read {
    std::optional<model::StaleCache> restore;
    std::optional<model::Object> polled;
    bool gone = false;
  };

  void TakeRead();
  bool HoldsLatest() const;
  void Look();
  void TakeFindings(const Scrutiny& scrutiny);
  void Narrate();
  void BeginEnding(Decision decision);
  void Succeed();
  void FailOnceExplained();
  void End(Result<> end);
  explain::Explanation Explain() const;
  bool Lasting() const;
  const Assessment& assessment() const { return situation_.assessment; }

  live::Engine& engine_;
  Clock& clock_;
  const model::ObjectKey key_;
  const Policy& policy_;
  Narrator narrator_;
  model::Meta latest_;  // The highest version that the workload has been seen at.
  Situation situation_;
  const Instant began_ = clock_.Now();
  Instant changed_ = began_;
  bool usable_ = false;    // The cluster is whole, and not behind what was read at the start.
  bool disputed_ = false;  // Some status under the workload is doubted.
  bool awaits_evidence_ = false;  // A wrong one is yet to be confirmed, or given its cause.
  bool split_echoed_ = false;
  uint64_t ticket_ = 0;                    // Of the comparison since the assessment last changed.
  std::vector<model::ObjectKey> doubted_;  // For longer than a busy controller needs.
  std::optional<Decision> ending_;
  std::optional<Result<>> end_;
  kube::BackoffTimer explain_timer_{{Duration(500), Duration(500)}};
  kube::BackoffTimer poll_timer_{{Seconds(1), Seconds(1)}};
  // A watch that has gone silent looks like a rollout that is slow.
  kube::BackoffTimer compare_timer_{{Seconds(3), Seconds(12)}};
  Task<Read> read_;
};

}  // namespace truestatus::rollout
