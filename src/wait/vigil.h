#pragma once

#include <optional>
#include <string>

#include "live/engine.h"
#include "live/leads.h"

namespace truestatus::wait {

// On a healthy cluster a status trails its pods by less than this, so nothing is said or asked.
inline constexpr Duration kHonestLag{1500};
// How long a failure may be put off for the sake of a better explanation.
inline constexpr Duration kLastLook{1500};

// What a closer look has shown, for all objects at once.
struct Scrutiny {
  std::optional<verify::Report> report;  // Of the cluster as it is now, if that has been judged.
  live::Leads probed;
  live::CacheEvidence evidence;

  bool Answers(const live::Leads& leads) const;
};

// As HasSynced, but a user who may watch nothing at all is not kept waiting for it.
Result<> Synced(const live::Informer& informer);

// Whether nothing moves until someone puts this right. `stuck_pod` says that a pod which is stuck
// at Ready=False is waited for.
bool Blocks(const verify::Finding& finding, bool stuck_pod);
std::string WhyBlocked(const verify::Finding& finding);

// The engine under `wait` and `rollout status`. It judges, and probes caches, only once asked to.
class Vigil {
 public:
  // Leave the Leases out of `reading`. `ns` is empty for all namespaces.
  Vigil(const kube::Client& client, live::InformerOptions reading, std::string ns, Seconds grace)
      : engine_(client, std::move(reading), std::move(ns), {.grace = grace}),
        clock_(client.clock()),
        probe_(clock_) {}

  // Takes in what comes for a moment. Once verdicts have been wanted, it judges each time.
  void Tick(bool wants_verdicts);
  // Call it after each Tick, with all that is doubted now.
  void Probe(const live::Leads& leads);

  live::Engine& engine() { return engine_; }
  const Scrutiny& scrutiny() const { return scrutiny_; }

 private:
  live::Engine engine_;
  Clock& clock_;
  bool judging_ = false;
  Scrutiny scrutiny_;
  live::Leads probing_;
  kube::BackoffTimer probe_timer_{{Seconds(30), Seconds(120)}};
  Task<live::CacheEvidence> probe_;
};

}  // namespace truestatus::wait
