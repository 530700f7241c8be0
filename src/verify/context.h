#pragma once

#include <optional>
#include <vector>

#include "status/derivations.h"
#include "status/facts.h"
#include "verify/clocks.h"
#include "verify/fresh_writes.h"
#include "verify/judge.h"

namespace truestatus::verify {

// What holds for every unit of one cluster at one time.
struct Context {
  Context(const model::Cluster& judged, const Options& given);

  status::Facts FactsAt(Time time, status::View view) const;

  // The latest moment at which the input shows the object to have been written.
  model::Stamp LastWrite(const model::Meta& meta) const;

  bool IsFresh(model::Stamp stamp) const {
    return stamp && stamp.time() + options.grace > options.now;
  }
  bool live() const { return options.now_source == NowSource::kServer; }

  const model::Cluster& cluster;
  const Options& options;
  std::optional<int> minor;
  // How late the input may reach. A dump is taken over minutes, and some know only their start.
  Time latest_now;
  LeaseReading leases_read;
  const model::Lease* controller_manager = nullptr;
  bool controller_manager_stopped = false;
  mutable status::Derivations derivations;

 private:
  FreshWrites fresh_writes_;
};

// Its Lease, if the input holds it.
const model::Lease* FindControllerManager(const model::Cluster& cluster);

// When the controller manager's Lease runs out, or did.
model::Stamp LeaseExpiry(const model::Lease& lease, const model::Cluster& cluster);
// The Leases that a live reader finds late, and has yet to see advance or stand still.
std::vector<model::ObjectKey> LateLeases(const model::Cluster& cluster, Time now);
model::ObjectKey ControllerManagerLease();

}  // namespace truestatus::verify
