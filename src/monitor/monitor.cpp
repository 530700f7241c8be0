#include "monitor/monitor.h"

#include <algorithm>
#include <utility>

#include "live/mirror.h"
#include "monitor/access.h"
#include "monitor/cache_watch.h"
#include "monitor/confirmations.h"
#include "monitor/event_recorder.h"
#include "monitor/pages.h"
#include "monitor/writer.h"
#include "repair/write.h"
#include "serve/server.h"
#include "serve/shutdown.h"
#include "verify/chain.h"

namespace truestatus::monitor {
namespace {

using Clock = std::chrono::steady_clock;

// Changes are gathered between passes, so a workload whose pods all change is judged once. The
// longer a pass takes, the longer the rest after it.
constexpr Duration kLeastRest{250};
constexpr Duration kMostRest{3000};
constexpr int kRestPerPass = 6;

live::MirrorOptions MirrorOptionsFor(const Options& options, Telemetry& telemetry) {
  std::vector<model::Kind> kinds = verify::KindsNeeded({.ns = options.ns});
  kinds.insert(kinds.end(),
               {model::Namespace::kKind, model::ResourceQuota::kKind, model::Event::kKind});
  return {.kinds = std::move(kinds),
          .ns = options.ns,
          .apiservers = options.apiservers,
          .compare_every = options.compare_interval,
          .on_mishap = std::bind_front(&Telemetry::Survived, &telemetry)};
}

// The thread that judges: from the mirror's changes to snapshots and writes.
class Monitor {
 public:
  Monitor(const kube::Client& client, const Options& options, Telemetry& telemetry, Pages& pages)
      : options_(options),
        telemetry_(telemetry),
        pages_(pages),
        mirror_(client, MirrorOptionsFor(options, telemetry)),
        engine_(mirror_.cluster(), options.ns, options.judging,
                std::bind_front(&Telemetry::Contradiction, &telemetry)),
        caches_({CurrentClient(), options.apiservers, options.ns, options.probe_interval},
                telemetry),
        nudger_(options.most_repairs_per_hour, options.judging.grace,
                std::bind_front(&Telemetry::Repair, &telemetry)) {
    if (options.events || options.repair) {
      writer_.emplace(CurrentClient(), options.lease_ns, options.lease_name, telemetry);
    }
    snapshot_.true_as_of = Clock::now();
  }

  void RunUntil(const serve::Shutdown& shutdown) {
    for (Duration rest = kLeastRest; !shutdown.Wait(Duration::zero());) {
      TakeChangesFor(rest);
      const Clock::time_point began = Clock::now();
      Pass();
      const auto took = std::chrono::ceil<Duration>(Clock::now() - began);
      rest = std::clamp(took * kRestPerPass, kLeastRest, kMostRest);
    }
  }

 private:
  std::function<kube::Client()> CurrentClient() {
    return [this] { return mirror_.client(); };
  }

  void TakeChangesFor(Duration time) {
    const Clock::time_point until = Clock::now() + time;
    for (Clock::time_point now = Clock::now(); now < until; now = Clock::now()) {
      mirror_.Wait(std::chrono::ceil<Duration>(until - now), &engine_);
    }
  }

  void Pass() {
    NoteFreshness();
    NoteBlindness(mirror_.Blindness());
    if (!snapshot_.blindness) {
      Judge();
      if (writer_) Write(*snapshot_.report);
    }
    if (writer_) snapshot_.leads = writer_->Leads();
    snapshot_.changes = engine_.changes();
    snapshot_.taken = Clock::now();
    pages_.Publish(snapshot_);
  }

  void NoteFreshness() {
    snapshot_.freshness = caches_.freshness();
    std::vector<model::StaleCache>& known = mirror_.cluster().stale_caches;
    const std::vector<model::StaleCache> before =
        std::exchange(known, snapshot_.freshness->Proofs());
    // Behind a load balancer, only a comparison can tell whether we read through that very cache.
    for (const model::StaleCache& cache : known) {
      const bool news = std::ranges::none_of(before, [&](const model::StaleCache& old) {
        return old.server == cache.server && old.differing == cache.differing;
      });
      if (news) mirror_.Compare(cache.differing);
    }
  }

  void NoteBlindness(std::optional<Error> blindness) {
    const bool saw = snapshot_.report && !snapshot_.blindness;
    if (blindness && saw) telemetry_.log().Warn("blind", *blindness);
    if (!blindness && !saw) telemetry_.log().Info("ready");
    snapshot_.blindness = std::move(blindness);
  }

  void Judge() {
    snapshot_.true_as_of = Clock::now() - mirror_.Lag();
    snapshot_.units_judged += static_cast<int64_t>(engine_.Judge(mirror_.Now()));
    const Confirmations::Compare compare = std::bind_front(&live::Mirror::Compare, &mirror_);
    const Confirmations::Compared compared = std::bind_front(&live::Mirror::Compared, &mirror_);
    confirmations_.Update(engine_.troubled(), mirror_.cluster(), compare, compared);
    confirmations_.UpdateLease(engine_.controller_manager_stopped(), compare, compared);
    snapshot_.report = std::make_shared<const verify::Report>(
        engine_.MakeReport(std::bind_front(&Confirmations::Confirmed, &confirmations_)));
    telemetry_.Changes(*snapshot_.report);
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
      for (kube::EventReport& event : recorder_.Update(report, mirror_.cluster())) {
        writer_->Submit(std::move(event));
      }
    }
    if (!options_.repair) return;
    const auto cause_known = [&](const verify::Finding& finding) {
      return caches_.ProbedSince(finding.object.key.kind, finding.since.value_or(Time()));
    };
    for (Nudge& nudge : nudger_.Update(report, mirror_.cluster(), cause_known)) {
      writer_->Submit(std::move(nudge));
    }
  }

  const Options& options_;
  Telemetry& telemetry_;
  Pages& pages_;
  live::Mirror mirror_;
  Engine engine_;
  Confirmations confirmations_;
  CacheWatch caches_;
  EventRecorder recorder_;
  Nudger nudger_;
  Snapshot snapshot_;
  std::optional<Writer> writer_;
};

}  // namespace

Result<> Run(const kube::Client& client, const Options& options) {
  const serve::Shutdown shutdown;
  serve::Log log;
  serve::Refusals refusals;
  Telemetry telemetry(log);
  Pages pages(telemetry, refusals);
  const auto server = serve::Server::Start(
      {.addresses = {options.listen},
       .routes = options.public_report ? pages.Routes() : NamesOnlyOnLoopback(pages.Routes())},
      refusals, log);
  RETURN_IF_ERROR(server);
  log.Info("watching", {{"server", client.config().server.url},
                        {"namespace", options.ns.empty() ? "(all)" : options.ns}});
  Monitor(client, options, telemetry, pages).RunUntil(shutdown);
  log.Info("stopped");
  return {};
}

}  // namespace truestatus::monitor
