#pragma once

#include <optional>

#include "kube/probes.h"
#include "model/meta.h"
#include "node/cri.h"
#include "node/probe_spec.h"

namespace truestatus::node {

struct ProbeState {
  model::Truth passing = model::Truth::kUnknown;
  bool current = false;  // Otherwise `passing` is only the last that was known.
  // It can be held against the kubelet. Our own probe may see a change one period before the
  // kubelet's does, so it must have stood for that long.
  bool proven = false;
  model::Stamp since;

  bool operator==(const ProbeState&) const = default;
};

// Follows one probe of one running container, by the kubelet's counters and, while those are
// silent, by attempts of our own.
class ProbeTracker {
 public:
  ProbeTracker(ProbeSpec spec, const cri::Container& container, Time now);

  // The kubelet's totals at `sampled`. The same may be given many times.
  void Count(const kube::ProbeCounts& totals, Time sampled);
  // Whether to probe now. If so, the next turn is a period after the outcome is recorded.
  bool TakeTurn(Time now, bool counters_down);
  void Record(model::Truth outcome, Time now);
  // For when the kubelet says something new, which outweighs an old result.
  void ForgetIfOld(Time now);

  ProbeState StateAt(Time now) const;
  bool counted() const { return by_counters_; }  // The latest result is the kubelet's.
  bool tried() const { return tried_; }          // We have had a turn, whatever came of it.
  const ProbeSpec& spec() const { return spec_; }

 private:
  void Add(int64_t successes, int64_t failures, Time when);
  void Decide(model::Truth passing, Time when);
  bool Passed() const;
  // How long a probe that is being run can go without a result that we hear of.
  Seconds Patience() const;

  ProbeSpec spec_;
  Time started_;
  std::optional<kube::ProbeCounts> totals_;
  Time counted_;  // When the counters last moved, or could first be expected to.
  Time heard_;    // The latest result from either source.
  Time next_turn_;
  bool by_counters_ = false;
  bool tried_ = false;
  int64_t successes_ = 0;  // In a row.
  int64_t failures_ = 0;
  model::Truth passing_ = model::Truth::kUnknown;
  model::Stamp since_;
};

}  // namespace truestatus::node
