#include "monitor/monitor.h"

#include <algorithm>
#include <utility>

#include "base/task.h"
#include "live/discovery.h"
#include "live/engine.h"
#include "live/reader.h"
#include "monitor/cache_watch.h"
#include "monitor/event_recorder.h"
#include "monitor/pages.h"
#include "monitor/writer.h"
#include "repair/write.h"
#include "serve/server.h"
#include "serve/shutdown.h"
#include "verify/chain.h"

namespace truestatus::monitor {
namespace {

// Changes are gathered between passes, so a workload whose pods all change is judged once. The
// longer a pass takes, the longer the rest after it.
constexpr Duration kLeastRest{250};
constexpr Duration kMostRest{3000};
constexpr int kRestPerPass = 6;

live::InformerOptions WhatToRead(const Options& options, Telemetry& telemetry) {
  std::vector<model::Kind> kinds = verify::KindsNeeded({.ns = options.ns});
  std::erase_if(kinds, [](model::Kind kind) { return kind->custom; });  // See WatchServedKinds.
  kinds.push_back(model::Event::kKind);
  if (!options.ns.empty()) kinds.push_back(model::Namespace::kKind);
  return {.collections = live::CollectionsOf(kinds, options.ns),
          .apiservers = options.apiservers,
          .compare_every = options.compare_interval,
          .on_error = std::bind_front(&Telemetry::Survived, &telemetry)};
}

// The thread that judges: from the informer's changes to snapshots and writes.
class Monitor {
 public:
  Monitor(const kube::Client& client, const Options& options, Telemetry& telemetry, Pages& pages)
      : options_(options),
        telemetry_(telemetry),
        pages_(pages),
        engine_(client, WhatToRead(options, telemetry), options.ns, options.judging,
                std::bind_front(&Telemetry::Contradiction, &telemetry)),
        caches_(CurrentClient(), options, telemetry),
        nudger_(options.most_repairs_per_hour, options.judging.grace,
                std::bind_front(&Telemetry::Repair, &telemetry)) {
    std::erase_if(unwatched_, [](model::Kind kind) { return !kind->custom; });
    if (options.events || options.repair) writer_.emplace(CurrentClient(), options, telemetry);
  }

  void RunUntil(const serve::Shutdown& shutdown) {
    for (Duration rest = kLeastRest; !shutdown.requested();) {
      engine_.Wait(rest);
      const Instant began = clock_.Now();
      Pass();
      rest = std::clamp(clock_.Since(began) * kRestPerPass, kLeastRest, kMostRest);
    }
  }

 private:
  std::function<kube::Client()> CurrentClient() {
    return [this] { return engine_.informer().client(); };
  }

  // An operator may be installed at any time, so discovery is asked again and again.
  void WatchServedKinds() {
    if (const std::optional<std::vector<model::Kind>> served = discovery_.Take()) {
      for (const model::Kind kind : *served) {
        if (std::erase(unwatched_, kind) > 0)
          engine_.informer().Add(live::CollectionOf(kind, options_.ns));
      }
      discovered_ = clock_.Now();
    }
    const bool due = !discovered_ || clock_.Since(*discovered_) >= options_.compare_interval;
    if (!due || discovery_.started()) return;
    discovery_.Start(
        [kinds = unwatched_, client = engine_.informer().client()](const std::stop_token& stop) {
          return live::Discovery(client.Cancellable(stop)).Served(kinds);
        });
  }

  void Pass() {
    WatchServedKinds();
    snapshot_.freshness = caches_.freshness();
    engine_.SetStaleCaches(snapshot_.freshness.Proofs());
    const bool had_synced = snapshot_.report && snapshot_.synced;
    snapshot_.synced = engine_.informer().HasSynced();
    if (snapshot_.synced && !discovered_)
      snapshot_.synced = Fail({ErrorCode::kCancelled, "still listing"});
    if (snapshot_.synced) {
      if (!had_synced) telemetry_.log.Info("ready");
      snapshot_.true_as_of = clock_.Now() - engine_.informer().Lag();
      snapshot_.report = std::make_shared<const verify::Report>(engine_.Judge());
      telemetry_.Changes(*snapshot_.report);
      if (writer_) Write(*snapshot_.report);
    } else if (had_synced) {
      telemetry_.log.Warn("not synced", snapshot_.synced.error());
    }
    if (writer_) snapshot_.leads = writer_->Leads();
    snapshot_.changes = engine_.verdicts().changes();
    snapshot_.units_judged = engine_.verdicts().units_judged();
    snapshot_.taken = clock_.Now();
    pages_.Publish(snapshot_);
  }

  void Write(const verify::Report& report) {
    for (const auto& [job, result] : writer_->TakeResults()) {
      if (const auto* nudge = std::get_if<Nudge>(&job)) {
        nudger_.Wrote(*nudge, result ? repair::Fate::kWritten : repair::FateOf(result.error()),
                      report.now);
      } else {
        recorder_.Tried(std::get<kube::EventReport>(job), result.has_value(), report.now);
      }
    }
    if (!writer_->Leads()) return;
    if (options_.events) {
      for (kube::EventReport& event : recorder_.Update(report, engine_.cluster())) {
        writer_->Submit(std::move(event));
      }
    }
    if (!options_.repair) return;
    const auto cause_known = [&](const verify::Finding& finding) {
      return caches_.ProbedSince(finding.object.key.kind, finding.since.value_or(Time()));
    };
    for (Nudge& nudge : nudger_.Update(report, engine_.cluster(), cause_known)) {
      writer_->Submit(std::move(nudge));
    }
  }

  const Options& options_;
  Telemetry& telemetry_;
  Pages& pages_;
  Clock& clock_ = Clock::Real();
  live::Engine engine_;
  CacheWatch caches_;
  EventRecorder recorder_;
  Nudger nudger_;
  Snapshot snapshot_;
  std::optional<Writer> writer_;
  std::vector<model::Kind> unwatched_ = verify::KindsNeeded({.ns = options_.ns});
  std::optional<Instant> discovered_;
  Task<std::vector<model::Kind>> discovery_{clock_};
};

}  // namespace

Result<> Run(const kube::Client& client, const Options& options) {
  const serve::Shutdown shutdown;
  Telemetry telemetry;
  Pages pages(telemetry,
              {.context = client.config().context, .server = client.config().server.url});
  const auto server = serve::Server::Start(
      {.addresses = {options.listen},
       .routes = options.public_report ? pages.Routes() : NamesOnlyOnLoopback(pages.Routes())},
      telemetry.refusals, telemetry.log);
  RETURN_IF_ERROR(server);
  telemetry.log.Info("watching", {{"server", client.config().server.url},
                                  {"namespace", options.ns.empty() ? "(all)" : options.ns}});
  Monitor(client, options, telemetry, pages).RunUntil(shutdown);
  telemetry.log.Info("stopped");
  return {};
}

}  // namespace truestatus::monitor
