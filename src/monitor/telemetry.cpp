#include "monitor/telemetry.h"

#include <array>
#include <utility>

namespace truestatus::monitor {
namespace {

constexpr size_t kTroubleLinesPerMinute = 2;
constexpr size_t kObjectLinesPerMinute = 300;

// By live::WatchError.
constexpr std::array kWatchMessages{"bad event",        "watch expired",       "request failed",
                                    "kind not checked", "own watch was stale", "moved"};

Json FieldsOf(const model::ObjectKey& key) {
  return {{"kind", key.kind->id()}, {"namespace", key.ns.view()}, {"name", key.name.view()}};
}

Json FieldsOf(const verify::Finding& finding) {
  Json fields = FieldsOf(finding.object.key);
  fields["rule"] = finding.rule;
  fields["summary"] = finding.summary;
  fields["blame"] = finding.blame.component;
  if (!finding.blame.instance.empty()) fields["instance"] = finding.blame.instance;
  if (finding.cause) fields["cause"] = finding.cause->summary;
  return fields;
}

}  // namespace

Telemetry::Telemetry()
    : watch_errors_("truestatus_watch_mishaps_total", "What our own watches have survived.",
                    "reason", {}),
      contradictions_("truestatus_contradictions_total",
                      "Times that an object came to contradict itself, however briefly.", "kind",
                      {"Job", "Pod"}),
      repairs_("truestatus_repairs_total", "What came of repairs.", "outcome",
               {kRepairOutcomes.begin(), kRepairOutcomes.end()}),
      events_("truestatus_events_total", "Events on objects that turned or recovered.", "outcome",
              {"failed", "posted"}) {
  for (size_t at = 0; at < kWatchMessages.size(); ++at) {
    watch_errors_.Add(Name(static_cast<live::WatchError>(at)), 0);
  }
}

void Telemetry::Trouble(std::string_view message, const Error& error) {
  if (MayLog(std::string(message), kTroubleLinesPerMinute)) log.Warn(message, error);
}

void Telemetry::Survived(live::WatchError what, std::optional<model::Kind> kind,
                         const Error& error) {
  watch_errors_.Add(Name(what));
  // When a server goes, the watches of all kinds fail alike.
  const bool own_topic = kind && error.code != ErrorCode::kUnreachable;
  const std::string kind_name(own_topic ? (*kind)->name : "");
  const bool rare = what == live::WatchError::kMoved;
  if (MayLog(std::string(Name(what)) + kind_name,
             rare ? kObjectLinesPerMinute : kTroubleLinesPerMinute)) {
    log.Warn(kWatchMessages.at(static_cast<size_t>(what)), error);
  }
}

void Telemetry::Contradiction(const verify::Finding& finding) {
  contradictions_.Add(finding.object.key.kind->name);
  if (MayLog("contradiction", kObjectLinesPerMinute)) log.Warn("contradiction", FieldsOf(finding));
}

void Telemetry::Repair(RepairOutcome outcome, const model::ObjectKey& object) {
  repairs_.Add(Name(outcome));
  const bool wrote = outcome == RepairOutcome::kNudged;
  if (!wrote && !MayLog("repair", kObjectLinesPerMinute)) return;
  Json fields = FieldsOf(object);
  fields["outcome"] = Name(outcome);
  log.Info("repair", fields);
}

void Telemetry::EventPosted(const Result<>& result) {
  events_.Add(result ? "posted" : "failed");
  if (!result) Trouble("cannot post an Event", result.error());
}

void Telemetry::AddTo(serve::Metrics& metrics) const {
  for (const auto* counter :
       {&watch_errors_, &contradictions_, &repairs_, &events_, &refusals.counter})
    metrics.AddCounter(*counter);
}

bool Telemetry::MayLog(const std::string& topic, size_t most_per_minute) {
  const auto steady = Clock::Real().Now().time_since_epoch();
  const std::lock_guard lock(topics_mutex_);
  RateLimiter& limiter = topics_.try_emplace(topic, most_per_minute, Seconds(60)).first->second;
  return limiter.Spend(Time(std::chrono::floor<Seconds>(steady)));
}

void Telemetry::Changes(const verify::Report& report) {
  std::unordered_set<model::ObjectKey> before = std::exchange(wrong_, {});
  for (const verify::Finding& finding : report.findings) {
    if (finding.verdict != verify::Verdict::kWrong) continue;
    const model::ObjectKey& key = finding.object.key;
    const bool turned = wrong_.insert(key).second && before.erase(key) == 0;
    if (turned && MayLog("wrong", kObjectLinesPerMinute)) {
      log.Warn("status wrong", FieldsOf(finding));
    }
  }
  for (const model::ObjectKey& key : before) {
    if (MayLog("cleared", kObjectLinesPerMinute)) {
      log.Info("status no longer wrong", FieldsOf(key));
    }
  }

  const bool stopped = report.Find(verify::CauseKind::kControllerManagerStopped) != nullptr;
  if (stopped != std::exchange(controller_manager_stopped_, stopped)) {
    stopped ? log.Warn("controller manager stopped") : log.Info("controller manager at work");
  }
  auto were_stale = std::exchange(stale_, {});
  for (const model::StaleCache& cache : report.stale_caches) {
    stale_.emplace(cache.server, cache.resource);
    if (were_stale.erase({cache.server, cache.resource}) > 0) continue;
    log.Warn("cache stale", {{"server", cache.server},
                             {"resource", cache.resource},
                             {"staleness", Name(cache.staleness)},
                             {"witness", cache.witness}});
  }
  for (const auto& [server, resource] : were_stale) {
    log.Info("cache no longer stale", {{"server", server}, {"resource", resource}});
  }
}

}  // namespace truestatus::monitor
