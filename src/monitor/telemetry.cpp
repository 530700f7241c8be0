#include "monitor/telemetry.h"

#include <utility>

namespace truestatus::monitor {
namespace {

constexpr size_t kTroubleLinesPerMinute = 2;
constexpr size_t kObjectLinesPerMinute = 300;

serve::Log::Fields FieldsOf(const model::ObjectKey& key) {
  return {
      {"kind", std::string(key.kind->name)}, {"namespace", key.ns.str()}, {"name", key.name.str()}};
}

serve::Log::Fields FieldsOf(const verify::Finding& finding) {
  serve::Log::Fields fields = FieldsOf(finding.object.key);
  fields.emplace_back("rule", std::string(finding.rule));
  fields.emplace_back("summary", finding.summary);
  fields.emplace_back("blame", finding.blame.component);
  if (!finding.blame.instance.empty()) fields.emplace_back("instance", finding.blame.instance);
  if (finding.cause) fields.emplace_back("cause", finding.cause->summary);
  return fields;
}

std::string_view MessageOf(live::WatchError what) {
  constexpr std::array<std::string_view, 6> kMessages{"bad event",           "watch expired",
                                                      "request failed",      "kind not checked",
                                                      "own watch was stale", "moved"};
  return kMessages[static_cast<size_t>(what)];
}

}  // namespace

// Each counter starts at zero, since Prometheus sees no increase in a series that starts at one.
Telemetry::Telemetry(serve::Log& log)
    : log_(log), contradictions_{{"Job", 0}, {"Pod", 0}}, events_{{"failed", 0}, {"posted", 0}} {
  for (size_t at = 0; at <= static_cast<size_t>(live::WatchError::kMoved); ++at) {
    watch_errors_[Name(static_cast<live::WatchError>(at))] = 0;
  }
  for (size_t at = 0; at < kRepairOutcomeCount; ++at) {
    repairs_[Name(static_cast<RepairOutcome>(at))] = 0;
  }
}

void Telemetry::Trouble(std::string_view message, const Error& error) {
  if (MayLog(std::string(message), kTroubleLinesPerMinute)) log_.Warn(message, error);
}

void Telemetry::Survived(live::WatchError what, std::optional<model::Kind> kind,
                         const Error& error) {
  Count(watch_errors_, Name(what));
  // When a server goes, the watches of all kinds fail alike.
  const bool own_topic = kind && error.code != ErrorCode::kUnreachable;
  const std::string kind_name(own_topic ? (*kind)->name : "");
  const bool rare = what == live::WatchError::kMoved;
  if (MayLog(std::string(Name(what)) + kind_name,
             rare ? kObjectLinesPerMinute : kTroubleLinesPerMinute)) {
    log_.Warn(MessageOf(what), error);
  }
}

void Telemetry::Contradiction(const verify::Finding& finding) {
  Count(contradictions_, finding.object.key.kind->name);
  if (MayLog("contradiction", kObjectLinesPerMinute)) log_.Warn("contradiction", FieldsOf(finding));
}

void Telemetry::Repair(RepairOutcome outcome, const model::ObjectKey& object) {
  Count(repairs_, Name(outcome));
  const bool wrote = outcome == RepairOutcome::kNudged;
  if (!wrote && !MayLog("repair", kObjectLinesPerMinute)) return;
  serve::Log::Fields fields = FieldsOf(object);
  fields.emplace_back("outcome", std::string(Name(outcome)));
  log_.Info("repair", fields);
}

void Telemetry::EventPosted(const Result<>& result) {
  Count(events_, result ? "posted" : "failed");
  if (!result) Trouble("cannot post an Event", result.error());
}

void Telemetry::AddTo(serve::Metrics& metrics) const {
  const std::lock_guard lock(mutex_);
  const auto add = [&](const Counts& counts, const char* name, const char* label,
                       const char* help) {
    serve::Metrics::Family family = metrics.Counter(name, help);
    for (const auto& [value, count] : counts) family.Add(count, {{label, std::string(value)}});
  };
  add(watch_errors_, "truestatus_watch_mishaps_total", "reason",
      "What our own watches have survived.");
  add(contradictions_, "truestatus_contradictions_total", "kind",
      "Times that an object came to contradict itself, however briefly.");
  add(repairs_, "truestatus_repairs_total", "outcome", "What came of repairs.");
  add(events_, "truestatus_events_total", "outcome", "Events on objects that turned or recovered.");
}

void Telemetry::Changes(const verify::Report& report) {
  WrongChanges(report);
  StaleChanges(report);
}

void Telemetry::Count(Counts& counts, std::string_view label) {
  const std::lock_guard lock(mutex_);
  ++counts[label];
}

bool Telemetry::MayLog(const std::string& topic, size_t most_per_minute) {
  const auto steady = std::chrono::steady_clock::now().time_since_epoch();
  const std::lock_guard lock(mutex_);
  RateLimiter& limiter = topics_.try_emplace(topic, most_per_minute, Seconds(60)).first->second;
  return limiter.Spend(Time(std::chrono::floor<Seconds>(steady)));
}

void Telemetry::WrongChanges(const verify::Report& report) {
  std::unordered_set<model::ObjectKey> before = std::exchange(wrong_, {});
  for (const verify::Finding& finding : report.findings) {
    if (finding.verdict != verify::Verdict::kWrong) continue;
    const model::ObjectKey& key = finding.object.key;
    const bool turned = wrong_.insert(key).second && before.erase(key) == 0;
    if (turned && MayLog("wrong", kObjectLinesPerMinute)) {
      log_.Warn("status wrong", FieldsOf(finding));
    }
  }
  for (const model::ObjectKey& key : before) {
    if (MayLog("cleared", kObjectLinesPerMinute)) {
      log_.Info("status no longer wrong", FieldsOf(key));
    }
  }
}

void Telemetry::StaleChanges(const verify::Report& report) {
  const bool stopped = report.Find(verify::CauseKind::kControllerManagerStopped) != nullptr;
  if (stopped != std::exchange(controller_manager_stopped_, stopped)) {
    stopped ? log_.Warn("controller manager stopped") : log_.Info("controller manager at work");
  }
  auto before = std::exchange(stale_, {});
  for (const model::StaleCache& cache : report.stale_caches) {
    stale_.emplace(cache.server, cache.resource);
    if (before.erase({cache.server, cache.resource}) > 0) continue;
    log_.Warn("cache stale", {{"server", cache.server},
                              {"resource", cache.resource},
                              {"staleness", std::string(Name(cache.staleness))},
                              {"witness", cache.witness}});
  }
  for (const auto& [server, resource] : before) {
    log_.Info("cache no longer stale", {{"server", server}, {"resource", resource}});
  }
}

}  // namespace truestatus::monitor
