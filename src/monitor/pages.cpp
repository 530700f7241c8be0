#include "monitor/pages.h"

#include <sstream>
#include <utility>

#include "base/json.h"
#include "report/json.h"

namespace truestatus::monitor {
namespace {

constexpr int kOk = 200;
constexpr int kNotFound = 404;
constexpr int kUnavailable = 503;
constexpr Seconds kUnreadyWhenStuckFor{30};
constexpr Seconds kUnhealthyWhenStuckFor{120};
constexpr std::string_view kServersPath = "/apiservers/";
constexpr std::string_view kFreshSuffix = "/fresh";
constexpr std::string_view kIndex =
    "truestatus monitor\n\n/metrics\n/report\n/healthz\n/readyz\n/apiservers/ADDRESS:PORT/fresh\n";

std::chrono::duration<double> TimeSince(Instant instant) { return Clock::Real().Now() - instant; }

Result<> HasSynced(const Snapshot& snapshot) {
  if (TimeSince(snapshot.taken) > kUnreadyWhenStuckFor) {
    return Fail({ErrorCode::kCancelled, "the judging has stalled"});
  }
  if (!snapshot.synced || snapshot.report) return snapshot.synced;
  return Fail({ErrorCode::kCancelled, "nothing has been judged yet"});
}

void AddGaps(serve::Metrics& metrics, const verify::Report& report) {
  std::map<serve::Metrics::Labels, size_t> counts;
  for (const model::Gap& gap : report.gaps) ++counts[{{"kind", gap.kind}, {"reason", gap.reason}}];
  auto gaps = metrics.Gauge("truestatus_gaps", "What is not checked, and why.");
  for (const auto& [labels, count] : counts) gaps.Add(count, labels);

  counts.clear();
  for (const verify::Incident& incident : report.incidents) {
    if (incident.findings.empty()) continue;
    counts[{{"cause", incident.cause}, {"component", incident.blame.component}}] +=
        incident.findings.size();
  }
  auto causes = metrics.Gauge("truestatus_causes", "Wrong statuses that have a known cause.");
  for (const auto& [labels, count] : counts) causes.Add(count, labels);
}

void AddControllerManager(serve::Metrics& metrics, const verify::Report& report) {
  auto stopped = metrics.Gauge("truestatus_controller_manager_stopped",
                               "Whether its Lease has run out. No series if that cannot be read.");
  if (report.read_controller_manager) {
    stopped.Add(report.Find(verify::CauseKind::kControllerManagerStopped) != nullptr);
  }
}

void AddCaches(serve::Metrics& metrics, const Freshness& freshness) {
  auto reachable = metrics.Gauge("truestatus_apiserver_reachable",
                                 "Whether an API server could be reached to probe its caches.");
  auto stale = metrics.Gauge("truestatus_stale_caches",
                             "1 for a watch cache that is proven stale, 0 for one that was probed "
                             "and was not. One that could not be probed has no series.");
  metrics.Gauge("truestatus_etcd_restored", "Whether a watch cache is proven to be ahead of etcd.")
      .Add(model::FindAhead(freshness.Proofs()) != nullptr);
  for (const auto& [address, server] : freshness.servers()) {
    reachable.Add(server.reachable, {{"server", address}});
    for (const auto& [resource, cache] : server.caches) {
      if (cache.state == live::CacheState::kUnreachable) continue;
      stale.Add(cache.proof.has_value(), {{"server", address}, {"resource", resource}});
    }
  }
}

void AddOwnState(serve::Metrics& metrics, const Snapshot& snapshot) {
  metrics.Gauge("truestatus_ready", "0 while the monitor is blind, and its findings are old.")
      .Add(HasSynced(snapshot).has_value());
  metrics.Gauge("truestatus_lag_seconds", "How far the findings trail what the watches brought.")
      .Add(TimeSince(snapshot.true_as_of).count());
  if (snapshot.leads) {
    metrics.Gauge("truestatus_leader", "Whether this replica is the one that writes.")
        .Add(*snapshot.leads);
  }
  metrics.Counter("truestatus_changes_total", "Changes to objects that were taken in.")
      .Add(snapshot.changes);
  metrics.Counter("truestatus_judgements_total", "Times that a status was derived again.")
      .Add(snapshot.units_judged);
}

}  // namespace

Pages::Pages(const Telemetry& telemetry, const serve::Refusals& refusals)
    : telemetry_(telemetry), refusals_(refusals) {
  snapshot_.taken = snapshot_.true_as_of = Clock::Real().Now();
}

void Pages::Publish(Snapshot snapshot) {
  const std::lock_guard lock(snapshot_mutex_);
  std::swap(snapshot_, snapshot);
}

serve::Routes Pages::Routes() {
  using serve::Request;
  return {
      {"/",
       [](const Request& request) {
         return serve::Reply(request.path == "/" ? kOk : kNotFound, std::string(kIndex));
       }},
      {"/healthz", [this](const Request&) { return Health(); }},
      {"/readyz", [this](const Request&) { return Readiness(); }},
      {"/report", [this](const Request&) { return Report(); }},
      {"/metrics", [this](const Request&) { return Metrics(); }},
      {std::string(kServersPath), [this](const Request& request) { return Fresh(request.path); }},
  };
}

Snapshot Pages::Latest() const {
  const std::lock_guard lock(snapshot_mutex_);
  return snapshot_;
}

serve::Response Pages::Health() const {
  const bool stuck = TimeSince(Latest().taken) > kUnhealthyWhenStuckFor;
  return stuck ? serve::Reply(kUnavailable, "the judging has stalled\n")
               : serve::Reply(kOk, "ok\n");
}

serve::Response Pages::Readiness() const {
  const Result<> synced = HasSynced(Latest());
  return synced ? serve::Reply(kOk, "ok\n") : serve::Reply(kUnavailable, Describe(synced.error()));
}

serve::Response Pages::Report() {
  const Snapshot snapshot = Latest();
  // An old report that finds nothing would read as "healthy".
  if (const Result<> synced = HasSynced(snapshot); !synced) {
    Json document = report::Document("Blind");
    document["error"] = synced.error().what;
    document["cause"] = synced.error().cause;
    return serve::Reply(kUnavailable, DumpJson(document) + "\n", serve::kJsonType);
  }
  const std::lock_guard lock(rendering_mutex_);
  std::shared_ptr<const std::string> body = rendering_.lock();
  if (!body || rendered_.lock() != snapshot.report) {
    std::ostringstream out;
    report::WriteJson(out, *snapshot.report);
    rendering_ = body = std::make_shared<const std::string>(std::move(out).str());
    rendered_ = snapshot.report;
  }
  return {kOk, serve::kJsonType, std::move(body)};
}

serve::Response Pages::Metrics() const {
  const Snapshot snapshot = Latest();
  serve::Metrics metrics;
  if (snapshot.report) {
    metrics.AddReport(*snapshot.report);
    AddGaps(metrics, *snapshot.report);
    AddControllerManager(metrics, *snapshot.report);
  }
  AddCaches(metrics, *snapshot.freshness);
  AddOwnState(metrics, snapshot);
  telemetry_.AddTo(metrics);
  refusals_.AddTo(metrics);
  return metrics.ToResponse();
}

serve::Response Pages::Fresh(std::string_view path) const {
  path.remove_prefix(kServersPath.size());
  if (!path.ends_with(kFreshSuffix)) return serve::Reply(kNotFound, std::string(kIndex));
  path.remove_suffix(kFreshSuffix.size());
  const Freshness::Answer answer = Latest().freshness->Ask(path);
  return serve::Reply(answer.keep ? kOk : kUnavailable, answer.text + "\n");
}

}  // namespace truestatus::monitor
