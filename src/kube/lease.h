#pragma once

#include <optional>
#include <string>

#include "base/clock.h"
#include "base/json_fwd.h"

namespace truestatus::kube {

// One candidate's side of a leader election by a Lease. It does no I/O and reads no clock.
//
// Another's Lease is taken once it has stayed the same for its duration by our own steady clock.
// Our own is relied on for a shorter time, counted from before the write, so no two terms overlap
// however the machines' clocks are set.
class Candidate {
 public:
  static constexpr Seconds kLeaseDuration{15};
  static constexpr Seconds kTermLength{10};

  explicit Candidate(std::string identity) : identity_(std::move(identity)) {}

  // Given the Lease as it was just read (with no spec, if there is none), returns what to write in
  // its place in order to take or keep it. Empty while it is another's.
  std::optional<Json> Claim(const Json& lease, Instant now, Time server_time);
  // A claim that was sent no earlier than `sent` has been stored.
  void Won(Instant sent) { term_ends_ = sent + kTermLength; }
  // Ends the term. If the Lease is ours, returns what to write so that another can take it at once.
  std::optional<Json> Release(const Json& lease);

  bool Leads(Instant now) const { return now < term_ends_; }
  const std::string& identity() const { return identity_; }

 private:
  std::string identity_;
  Instant term_ends_;
  // Of the Lease as it was last seen to exist.
  std::string seen_version_;
  std::string seen_holder_;
  Seconds seen_duration_{0};
  Instant seen_since_;
};

}  // namespace truestatus::kube
