#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "model/cluster.h"
#include "verify/finding.h"
#include "verify/scope.h"
#include "verify/sightings.h"

namespace truestatus::verify {

enum class NowSource : uint8_t {
  kServer,       // The API server's clock.
  kFlag,         // --now
  kCapture,      // The time that the dump records.
  kNewestEvent,  // Only a lower bound.
};

std::string_view Name(NowSource source);

struct Options {
  Time now;
  NowSource now_source = NowSource::kServer;
  Seconds grace{30};
  std::vector<Ignore> ignores;
  // The units were watched up to now, so a disagreement that the Sightings lack is new, whatever
  // date its witness bears. This also spares the pass over all objects for signs of fresh writes.
  bool watched = false;
  // Keep all that is derived, and fill Judgement::compared. Otherwise each unit's goes with it.
  bool keep_derivations = false;
};

struct Judgement {
  ObjectRef object;
  Verdict verdict = Verdict::kOk;
  std::vector<Finding> findings;
  int ignored = 0;               // Findings that were dropped for an ignore.
  std::vector<model::Gap> gaps;  // What it lacked. An `ok` may have some: a pod with no Node.
  std::vector<Field> compared;   // Every field that was compared, whether it agrees or not.
};

// A unit is what is judged in one go: one object, or a Service with its Endpoints and slices.
struct UnitResult {
  std::vector<Judgement> objects;  // Empty if the unit is gone, or has no status to judge.
  // When the passing of time alone can change the result: minReadySeconds, a deadline, the grace.
  std::optional<Time> changes_at;
};

struct Context;

// Judges one state of a cluster at one time. Make a new one when either changes.
class Judge {
 public:
  // With `sightings`, each look is recorded there, and what it has seen for the grace is wrong.
  Judge(const model::Cluster& cluster, const Options& options, Sightings* sightings = nullptr);

  UnitResult operator()(const model::ObjectKey& unit) const;
  const Context& context() const { return *context_; }

 private:
  std::shared_ptr<const Context> context_;
  Sightings* sightings_;
};

}  // namespace truestatus::verify
