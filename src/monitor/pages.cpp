#include "monitor/pages.h"

#include <sstream>
#include <utility>

#include "base/json.h"
#include "report/json.h"

namespace truestatus::monitor {
namespace {

using serve::Reply;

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

void AddCauses(serve::Metrics& metrics, const verify::Report& report) {
  std::map<serve::Metrics::Labels, size_t> counts;
  for (const model::Gap& gap : report.gaps) ++counts[{{"kind", gap.kind}, {"reason", gap.reason}}];
  metrics.Family("truestatus_gaps", "What is not checked, and why.");
  for (const auto& [labels, count] : std::exchange(counts, {})) metrics.Add(count, labels);

  for (const verify::Incident& incident : report.incidents) {
    if (incident.findings.empty()) continue;
    counts[{{"cause", incident.cause}, {"component", incident.blame.component}}] +=
        incident.findings.size();
  }
  metrics.Family("truestatus_causes", "Wrong statuses that have a known cause.");
  for (const auto& [labels, count] : counts) metrics.Add(count, labels);

  metrics.Family("truestatus_controller_manager_stopped",
                 "Whether its Lease has run out. No series if that cannot be read.");
  if (report.read_controller_manager) {
    metrics.Add(report.Find(verify::CauseKind::kControllerManagerStopped) != nullptr);
  }
}

void AddCaches(serve::Metrics& metrics, const Freshness& freshness) {
  metrics.Family("truestatus_apiserver_reachable",
                 "Whether an API server could be reached to probe its caches.");
  for (const auto& [address, server] : freshness.servers()) {
    metrics.Add(server.reachable, {{"server", address}});
  }
  metrics.Family("truestatus_stale_caches",
                 "1 for a watch cache that is proven stale, 0 for one that was probed and was not. "
                 "One that could not be probed has no series.");
  for (const auto& [address, server] : freshness.servers()) {
    for (const auto& [resource, cache] : server.caches) {
      if (cache.state == live::CacheState::kUnreachable) continue;
      metrics.Add(cache.proof.has_value(), {{"server", address}, {"resource", resource}});
    }
  }
  metrics.Family("truestatus_etcd_restored", "Whether a watch cache is proven to be ahead of etcd.")
      .Add(model::FindAhead(freshness.Proofs()) != nullptr);
}

serve::Response MetricsPage(const Snapshot& snapshot, const Telemetry& telemetry) {
  serve::Metrics metrics;
  if (snapshot.report) {
    metrics.AddReport(*snapshot.report);
    AddCauses(metrics, *snapshot.report);
  }
  AddCaches(metrics, snapshot.freshness);
  metrics.Family("truestatus_ready", "0 while the monitor is blind, and its findings are old.")
      .Add(HasSynced(snapshot).has_value());
  metrics.Family("truestatus_lag_seconds", "How far the findings trail what the watches brought.")
      .Add(TimeSince(snapshot.true_as_of).count());
  if (snapshot.leads) {
    metrics.Family("truestatus_leader", "Whether this replica is the one that writes.")
        .Add(*snapshot.leads);
  }
  metrics.Family("truestatus_changes_total", "Changes to objects that were taken in.")
      .Add(snapshot.changes);
  metrics.Family("truestatus_judgements_total", "Times that a status was derived again.")
      .Add(snapshot.units_judged);
  telemetry.AddTo(metrics);
  return metrics.ToResponse();
}

serve::Response FreshPage(const Snapshot& snapshot, std::string_view path) {
  path.remove_prefix(kServersPath.size());
  if (!path.ends_with(kFreshSuffix)) return Reply(404, std::string(kIndex));
  path.remove_suffix(kFreshSuffix.size());
  const Freshness::Answer answer = snapshot.freshness.Ask(path);
  return Reply(answer.keep ? 200 : 503, answer.text + "\n");
}

}  // namespace

void Pages::Publish(const Snapshot& snapshot) {
  auto copy = std::make_shared<const Snapshot>(snapshot);
  const std::lock_guard lock(snapshot_mutex_);
  snapshot_.swap(copy);
}

serve::Routes Pages::Routes() {
  using serve::Request;
  const auto latest = [this] {
    const std::lock_guard lock(snapshot_mutex_);
    return snapshot_;
  };
  const auto index = [](const Request& request) {
    return Reply(request.path == "/" ? 200 : 404, std::string(kIndex));
  };
  const auto health = [=](const Request&) {
    const bool stuck = TimeSince(latest()->taken) > kUnhealthyWhenStuckFor;
    return stuck ? Reply(503, "the judging has stalled\n") : Reply(200, "ok\n");
  };
  const auto readiness = [=](const Request&) {
    const Result<> synced = HasSynced(*latest());
    return synced ? Reply(200, "ok\n") : Reply(503, Describe(synced.error()));
  };
  return {{"/", index},
          {"/healthz", health},
          {"/readyz", readiness},
          {"/report", [=, this](const Request&) { return Report(*latest()); }},
          {"/metrics", [=, this](const Request&) { return MetricsPage(*latest(), telemetry_); }},
          {std::string(kServersPath),
           [=](const Request& asked) { return FreshPage(*latest(), asked.path); }}};
}

serve::Response Pages::Report(const Snapshot& snapshot) {
  // An old report that finds nothing would read as "healthy".
  if (const Result<> synced = HasSynced(snapshot); !synced) {
    Json document = report::Document("Blind");
    document["error"] = synced.error().what;
    document["cause"] = synced.error().cause;
    return Reply(503, DumpJson(document) + "\n", serve::kJsonType);
  }
  const std::lock_guard lock(rendering_mutex_);
  std::shared_ptr<const std::string> body = rendering_.lock();
  if (!body || rendered_.lock() != snapshot.report) {
    std::ostringstream out;
    report::WriteJson(out, *snapshot.report, origin_);
    rendering_ = body = std::make_shared<const std::string>(std::move(out).str());
    rendered_ = snapshot.report;
  }
  return {200, serve::kJsonType, std::move(body)};
}

serve::Routes NamesOnlyOnLoopback(serve::Routes routes) {
  for (auto& [route, handler] : routes) {
    if (route == "/" || route == "/healthz" || route == "/metrics" || route == kServersPath)
      continue;
    handler = [open = std::move(handler),
               is_readiness = route == "/readyz"](const serve::Request& request) {
      if (request.on_loopback) return open(request);
      if (!is_readiness) {
        return Reply(403,
                     "this page names objects, so it is served only on loopback: reach it "
                     "with kubectl port-forward, or run the monitor with --public-report\n");
      }
      serve::Response response = open(request);
      if (response.status == 200) return response;
      return Reply(response.status, "blind: the log says why, as does /readyz on loopback\n");
    };
  }
  return routes;
}

}  // namespace truestatus::monitor
