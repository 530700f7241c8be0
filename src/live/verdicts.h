#pragma once

#include <functional>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <boost/unordered/unordered_flat_set.hpp>

#include "live/confirmations.h"
#include "live/store.h"
#include "verify/report.h"

namespace truestatus::live {

// Keeps the verdicts on a changing cluster equal to those of verify::JudgeAll, while judging only
// what a change or the passing of time touches. It does no I/O and reads no clock.
class Verdicts : public StoreObserver {
 public:
  using OnContradiction = std::function<void(const verify::Finding&)>;
  using UnitTest = std::function<bool(const model::ObjectKey& unit)>;

  // Tell it of every change to `cluster`. `ns` is empty for all namespaces. `on_contradiction` is
  // called when a change makes an object contradict itself, however briefly.
  Verdicts(const model::Cluster& cluster, std::string ns, verify::Options options,
           OnContradiction on_contradiction);

  void Before(const model::ObjectKey& key, const model::Object* next) override;
  void After(const model::ObjectKey& key) override;
  void CoverageChanged(model::Kind kind) override;

  // Brings every verdict up to `now`.
  void Judge(Time now);

  int64_t changes() const { return changes_; }
  int64_t units_judged() const { return units_judged_; }
  const verify::Sightings& sightings() const { return sightings_; }
  // The controller manager's Lease is among them if it has run out, as a frozen watch would show
  // it.
  Units Wrong() const;

  // As of the latest Judge. What is wrong in a unit that is not `confirmed` is only suspect.
  verify::Report MakeReport(const UnitTest& confirmed) const;

 private:
  struct Outcome {
    verify::Verdict verdict = verify::Verdict::kOk;
    int ignored = 0;
    std::vector<model::Gap> gaps;

    auto operator<=>(const Outcome&) const = default;
  };
  // How many units have those outcomes. Nearly all are alike, so each set is stored once.
  using Tally = std::map<std::vector<Outcome>, size_t>;

  struct Unit {
    Tally::iterator outcomes;  // Of its objects that have no findings.
    model::Stamp wakes_at;
  };

  void Touch(const model::ObjectKey& unit);
  void TouchAllRestingOn(const model::ObjectKey& key);
  void TestForContradiction(const model::ObjectKey& key);
  std::vector<model::ObjectKey> TakeDue(Time now);
  void Forget(const model::ObjectKey& key);
  void Keep(const model::ObjectKey& key, verify::UnitResult result);

  const model::Cluster& cluster_;
  const verify::Scope scope_;
  verify::Options options_;
  verify::Options endless_grace_;
  const OnContradiction on_contradiction_;

  verify::Sightings sightings_;
  Tally tally_;
  // A pod that is plainly ok has no entry. Most units are such pods, and they can be counted.
  std::unordered_map<model::ObjectKey, Unit> units_;
  size_t pod_units_ = 0;
  size_t pods_ = 0;
  std::unordered_map<model::ObjectKey, std::vector<verify::Judgement>> troubled_;
  std::map<model::Stamp, std::unordered_set<model::ObjectKey>> timers_;
  boost::unordered_flat_set<model::ObjectKey, std::hash<model::ObjectKey>> touched_;
  std::unordered_set<model::ObjectKey> contradicting_;
  int64_t changes_ = 0;
  int64_t units_judged_ = 0;
  bool controller_manager_stopped_ = false;
  bool all_touched_ = true;
  bool may_reach_more_ = true;  // From Before to After.
};

}  // namespace truestatus::live
