#include "monitor/announcer.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "verify/chain.h"

namespace truestatus::monitor {
namespace {

constexpr Seconds kDatingSlack{2};  // Two replicas may date one finding this far apart.

std::string WarningText(const verify::Finding& finding) {
  return fmt::format("{} {} [{}]. {}", finding.object.key.str(), finding.summary, finding.rule,
                     finding.cause ? finding.cause->summary : finding.advice);
}

// By an earlier leader, or by this one before a restart.
bool AlreadyWarned(const verify::Finding& finding, const model::Cluster& cluster) {
  const model::Meta* meta = cluster.FindMeta(finding.object.key);
  if (meta == nullptr || !finding.since) return false;
  return std::ranges::any_of(cluster.WarningsAbout(*meta), [&](const model::Event* event) {
    return event->reason == kWrongReason &&
           event->meta.touched.time() + kDatingSlack >= *finding.since;
  });
}

// A finding also goes when its facts do, and that is no recovery.
bool HasItsFacts(const model::ObjectKey& key, const model::Cluster& cluster) {
  const auto covered = [&](model::Kind kind) {
    return cluster.coverage.Of(kind, key.ns.view()) == model::Extent::kProven;
  };
  return key.ns.empty() || std::ranges::all_of(verify::KindsFeeding(key.kind), covered);
}

}  // namespace

std::vector<kube::EventReport> Announcer::Update(const verify::Report& report,
                                                 const model::Cluster& cluster) {
  std::vector<kube::EventReport> events;
  std::unordered_set<model::ObjectKey> disagreeing;
  for (const verify::Finding& finding : report.findings) {
    disagreeing.insert(finding.object.key);
    if (finding.verdict == verify::Verdict::kWrong) Warn(finding, cluster, report.now, events);
  }
  for (auto entry = objects_.begin(); entry != objects_.end();) {
    auto& [key, announced] = *entry;
    const model::Meta* meta = cluster.FindMeta(key);
    const bool exists = meta != nullptr && meta->uid == announced.uid;
    if (exists && announced.wrong && !disagreeing.contains(key) && HasItsFacts(key, cluster) &&
        overall_.Spend(report.now)) {
      announced.wrong = false;
      events.push_back({key, announced.uid.str(), false, std::string(kRecoveredReason),
                        "The status of " + key.str() + " agrees with the facts again."});
    }
    const bool forgettable = !announced.wrong && announced.warnings.Untouched(report.now);
    entry = !exists || forgettable ? objects_.erase(entry) : std::next(entry);
  }
  return events;
}

void Announcer::Warn(const verify::Finding& finding, const model::Cluster& cluster, Time now,
                     std::vector<kube::EventReport>& events) {
  const auto& [key, uid] = finding.object;
  // An object that should exist and does not has nothing to hang an Event on.
  if (uid.empty() || !overall_.Allows(now)) return;
  Announced& announced = objects_[key];
  if (announced.uid != uid) announced = {uid, AlreadyWarned(finding, cluster)};
  if (announced.wrong || !announced.warnings.Spend(now)) return;
  overall_.Spend(now);
  announced.wrong = true;
  events.push_back({key, uid.str(), true, std::string(kWrongReason), WarningText(finding)});
}

}  // namespace truestatus::monitor
