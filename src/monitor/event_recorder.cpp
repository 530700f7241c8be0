#include "monitor/event_recorder.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "kube/backoff.h"
#include "verify/chain.h"

namespace truestatus::monitor {
namespace {

constexpr Seconds kDatingSlack{2};  // Two replicas may date one finding this far apart.
constexpr kube::Backoff kAfterFailedPost{Seconds{2}, Seconds{120}};

std::string WarningText(const verify::Finding& finding) {
  return fmt::format("{} {} [{}]. {}", finding.object.key.str(), finding.summary, finding.rule,
                     finding.cause ? finding.cause->summary : finding.advice);
}

// By any replica, as the watch of Events has it.
std::optional<Time> LastWarned(const model::ObjectKey& key, const model::Cluster& cluster) {
  const model::Meta* meta = cluster.FindMeta(key);
  if (meta == nullptr) return std::nullopt;
  std::optional<Time> last;
  for (const model::Event* event : cluster.WarningsAbout(*meta)) {
    if (event->reason == kWrongReason) last = std::max(last, {event->meta.touched.time()});
  }
  return last;
}

// A finding also goes when its facts do, and that is no recovery.
bool HasItsFacts(const model::ObjectKey& key, const model::Cluster& cluster) {
  const auto covered = [&](model::Kind kind) {
    return cluster.coverage.Of(kind, key.ns.view()) == model::Extent::kProven;
  };
  return key.ns.empty() || std::ranges::all_of(verify::KindsFeeding(key.kind), covered);
}

}  // namespace

std::vector<kube::EventReport> EventRecorder::Update(const verify::Report& report,
                                                     const model::Cluster& cluster) {
  const Time now = report.now;
  std::vector<kube::EventReport> events;
  std::unordered_set<model::ObjectKey> disagreeing;
  std::vector<const verify::Finding*> told;
  for (const verify::Finding& finding : report.findings) {
    disagreeing.insert(finding.object.key);
    // An object that should exist and does not has nothing to hang an Event on.
    if (finding.verdict != verify::Verdict::kWrong || finding.object.uid.empty()) continue;
    if (Follow(finding, cluster, now).wrong) {
      told.push_back(&finding);
    } else {
      Warn(finding, now, events);
    }
  }
  for (auto entry = objects_.begin(); entry != objects_.end();) {
    auto& [key, recorded] = *entry;
    const model::Meta* meta = cluster.FindMeta(key);
    const bool exists = meta != nullptr && meta->uid == recorded.uid;
    const bool agrees = !disagreeing.contains(key);
    // A warning whose answer was lost may show in the watch only after the status has come right.
    recorded.wrong = recorded.wrong || LastWarned(key, cluster) >= recorded.standing_since;
    if (exists && agrees && recorded.wrong && now >= recorded.retry_at &&
        HasItsFacts(key, cluster) && overall_.Spend(now)) {
      recorded.wrong = recorded.seen_standing = false;
      recorded.standing_since = Time::max();
      recorded.warn_at = now;
      recorded.kept_until = now + kObjectWindow;
      events.push_back({key, recorded.uid.str(), false, std::string(kRecoveredReason),
                        "The status of " + key.str() + " agrees with the facts again."});
    }
    const bool forgettable = !recorded.wrong && now >= recorded.kept_until;
    entry = agrees && (!exists || forgettable) ? objects_.erase(entry) : std::next(entry);
  }
  // News goes before what is only said again.
  for (const verify::Finding* finding : told) Warn(*finding, now, events);
  return events;
}

void EventRecorder::Tried(const kube::EventReport& event, bool posted, Time now) {
  const auto entry = objects_.find(event.about);
  if (entry == objects_.end() || entry->second.uid != event.uid) return;
  Recorded& recorded = entry->second;
  if (posted) {
    recorded.failures = 0;
    return;
  }
  // A later Event has overtaken it, or it was stored although its answer was lost.
  if (event.warning != recorded.wrong || recorded.seen_standing) return;
  recorded.wrong = !event.warning || recorded.was_wrong;
  if (event.warning) recorded.warnings.Refund();
  recorded.warn_at = now;
  recorded.retry_at = now + std::chrono::ceil<Seconds>(kAfterFailedPost.After(recorded.failures++));
}

EventRecorder::Recorded& EventRecorder::Follow(const verify::Finding& finding,
                                               const model::Cluster& cluster, Time now) {
  Recorded& recorded = objects_[finding.object.key];
  if (recorded.uid != finding.object.uid) {
    recorded = {.uid = finding.object.uid};
    // An earlier leader may have warned of it, or this one before a restart.
    if (finding.since) recorded.standing_since = *finding.since - kDatingSlack;
  }
  const std::optional<Time> last = LastWarned(finding.object.key, cluster);
  const bool stands = last && *last >= recorded.standing_since;
  if (stands) {
    recorded.wrong = true;
    recorded.warn_at = *last + kRenewAfter;
  } else if (recorded.seen_standing) {
    recorded.warn_at = now;  // It has expired, or someone has deleted it.
  }
  recorded.seen_standing = stands;
  return recorded;
}

void EventRecorder::Warn(const verify::Finding& finding, Time now,
                         std::vector<kube::EventReport>& events) {
  const auto& [key, uid] = finding.object;
  Recorded& recorded = objects_.at(key);
  if (now < std::max(recorded.warn_at, recorded.retry_at)) return;
  if (!overall_.Allows(now) || !recorded.warnings.Spend(now)) return;
  overall_.Spend(now);
  recorded.was_wrong = std::exchange(recorded.wrong, true);
  recorded.warn_at = now + kRenewAfter;
  recorded.standing_since = now - kDatingSlack;
  recorded.seen_standing = false;
  recorded.kept_until = now + kObjectWindow;
  events.push_back({key, uid.str(), true, std::string(kWrongReason), WarningText(finding)});
}

}  // namespace truestatus::monitor
