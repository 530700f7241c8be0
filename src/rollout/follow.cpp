#include "rollout/follow.h"

#include <algorithm>

#include "live/restore.h"
#include "rollout/feed.h"

namespace truestatus::rollout {
namespace {

using namespace std::chrono_literals;

constexpr Duration kTick = 100ms;
// On a healthy cluster a status trails its pods by less than this, so nothing is said or asked.
constexpr Duration kHonestLag = 1500ms;
// How long a timeout may be put off for the sake of a better explanation.
constexpr Duration kLastLook = 1500ms;

Moment Now() { return std::chrono::steady_clock::now(); }

tl::unexpected<Error> Stop(std::string what) {
  return Fail({.code = ErrorCode::kRefused, .what = std::move(what)});
}

class Follower {
 public:
  Follower(const kube::Client& client, const model::Object& workload, const Policy& policy,
           const Console& console)
      : key_(model::KeyOf(workload)),
        policy_(policy),
        narrator_(console, key_),
        feed_(client, workload, [this](const model::Object& next) { Echo(next); }) {
    Echo(workload);
  }

  Result<> Run() {
    const Moment start = Now();
    while (true) {
      feed_.Wait(kTick);
      if (feed_.deleted()) return Stop("object has been deleted");
      narrator_.Blind(feed_.Blindness());
      if (compare_pace_.Due(Now()) && Now() - start > kHonestLag) {
        feed_.Compare();
        if (!restore_.out()) AskAboutRestore();
      }
      if (const auto proof = restore_.Take(); proof && *proof) return Restored(**proof);
      if (feed_.usable()) {
        Look();
        const Decision decision = Decide(situation_, policy_);
        if (decision.action != Action::kWait) return End(decision);
        Narrate();
        SendErrands();
      }
      if (policy_.timeout > 0s && Now() - start >= policy_.timeout) {
        ExplainWhy();
        return Stop("timed out waiting for the condition");
      }
    }
  }

 private:
  // kubectl prints a line for each version. That of success is held back until the pods agree.
  void Echo(const model::Object& workload) {
    const Reading reading = ReadCounts(workload, policy_.revision);
    if (policy_.watch && reading.waiting()) narrator_.Stock(reading.line);
  }

  model::Cluster& cluster() { return feed_.mirror().cluster(); }
  Duration Since(Moment moment) const { return std::chrono::floor<Duration>(Now() - moment); }

  explain::Explanation ExplainFromWatches() {
    const verify::Options options{.now = feed_.mirror().Now(), .grace = policy_.grace};
    return explain::Explain({cluster(), options, sightings_}, key_);
  }

  void Look() {
    const Assessment assessment = *Assess(cluster(), key_, feed_.mirror().Now(), policy_.revision);
    if (assessment != situation_.assessment) {
      situation_.assessment = assessment;
      situation_.proof.reset();
      changed_ = Now();
      split_echoed_ = false;
      compare_pace_.Restart(Now() + (assessment.split() ? kHonestLag / 3 : 2 * kHonestLag));
      inquiry_pace_.Restart(Now());
    }
    situation_.unchanged_for = Since(changed_);
    if (!assessment.pods) {
      narrator_.Unverified(cluster().coverage.GapIn(model::Pod::kKind, key_.ns.view()));
    } else if (!(assessment.pods_done() && !assessment.split()) && explain_pace_.Due(Now())) {
      const explain::Explanation explanation = ExplainFromWatches();
      situation_.holds = FindHolds(explanation, cluster());
      disputed_ = explanation.verdict > verify::Verdict::kUnknown;
    }
    if (assessment.pods_done()) situation_.holds.clear();
    CollectErrands();
  }

  void CollectErrands() {
    if (assessment().counts.stage != Stage::kUnobserved) {
      probe_.Cancel();
      probe_pace_.Restart(Now());
      situation_.stale_caches.clear();
    }
    if (std::optional<CacheNews> news = probe_.Take()) {
      narrator_.Caches(*news);
      situation_.stale_caches = std::move(news->stale);
    }
    if (std::optional<Inquiry> inquiry = inquiry_.Take()) {
      narrator_.Findings(*inquiry);
      if (!inquiry->failure) sightings_ = std::move(inquiry->sightings);
      if (inquiry->proof.assessment.value_or(assessment()) == assessment()) {
        situation_.proof = std::move(inquiry->proof);
      } else {
        feed_.Compare();
      }
    }
  }

  void SendErrands() {
    const bool lasting = situation_.unchanged_for >= kHonestLag;
    const bool unobserved = assessment().counts.stage == Stage::kUnobserved;
    if (unobserved && lasting && !probe_.out() && probe_pace_.Due(Now())) {
      probe_.Start([this, client = feed_.mirror().client()](const std::stop_token& stop) {
        return ProbeFeeds(client, key_, stop);
      });
    }
    const bool doubtful = assessment().split() || disputed_;
    if (doubtful && (lasting || !policy_.watch) && !inquiry_.out() && inquiry_pace_.Due(Now())) {
      inquiry_.Start([this, client = feed_.mirror().client()](const std::stop_token& stop) {
        return Inquire(client, key_, policy_, stop);
      });
    }
  }

  void Narrate() {
    if (!policy_.watch) return;
    if (assessment().held_by_pause) narrator_.Paused();
    if (assessment().split()) {
      // A controller's timer for minReadySeconds adds to its lag.
      if (situation_.unchanged_for < (assessment().pods_done() ? 2 : 1) * kHonestLag) return;
      narrator_.Split(assessment(), policy_.grace);
      // kubectl would be gone by now. Its words, with the true numbers, say why we are not.
      if (!assessment().pods_done() && !split_echoed_) narrator_.Stock(assessment().pods->line);
      split_echoed_ = true;
    }
    narrator_.Waiting(situation_.holds);
  }

  void AskAboutRestore() {
    restore_.Start([client = feed_.mirror().client(), key = key_,
                    version = feed_.version()](const std::stop_token& stop) {
      const kube::Client reader = client.Cancellable(stop);
      const auto undone = live::FindUndoneWrite(reader, key, version);
      return undone ? undone : live::FindRestore(reader, model::Pod::kKind, key.ns.str());
    });
  }

  // No watch can be believed any more, and no controller sees the rollout.
  Result<> Restored(const model::StaleCache& proof) const {
    narrator_.Restored(proof);
    return Stop("cannot follow the rollout: etcd has likely been restored from a backup");
  }

  Result<> End(const Decision& decision) {
    if (decision.action == Action::kFail) {
      if (assessment().counts.stage != Stage::kRefused) ExplainWhy();
      return Stop(decision.line);
    }
    if (decision.action != Action::kLeave) {
      if (const auto proof =
              live::FindUndoneWrite(feed_.mirror().client(), key_, feed_.version())) {
        return Restored(*proof);
      }
    }
    if (decision.action == Action::kOverrule) narrator_.Overruled(*situation_.proof);
    if (decision.action == Action::kLeave && assessment().split()) {
      narrator_.Split(assessment(), policy_.grace);
    }
    narrator_.Stock(decision.line);
    if (decision.action == Action::kLeave) narrator_.Waiting(situation_.holds);
    return {};
  }

  // From fresh reads if they come quickly, since they can name a cause. Else from the watches.
  void ExplainWhy() {
    inquiry_.Cancel();
    Errand<Result<verify::Examination>> look;
    look.Start([this, client = feed_.mirror().client()](const std::stop_token& stop) {
      return ExamineWorkload(client, key_, policy_, true, stop);
    });
    if (auto fresh = look.Take(kLastLook); fresh && *fresh && (*fresh)->cluster.FindMeta(key_)) {
      verify::Examination& examination = **fresh;
      if (examination.cluster.stale_caches.empty()) {
        examination.cluster.stale_caches = situation_.stale_caches;
      }
      narrator_.Explanation(
          explain::Explain({examination.cluster, examination.options, sightings_}, key_));
    } else if (feed_.usable()) {
      cluster().stale_caches = situation_.stale_caches;
      narrator_.Explanation(ExplainFromWatches());
    } else {
      narrator_.Unread();
    }
  }

  const Assessment& assessment() const { return situation_.assessment; }

  model::ObjectKey key_;
  const Policy& policy_;
  Narrator narrator_;
  Feed feed_;
  Situation situation_;
  verify::Sightings sightings_;  // Of the latest inquiry, so that what it found wrong stays wrong.
  Moment changed_;
  bool disputed_ = false;  // The Judge doubts some status under the workload.
  bool split_echoed_ = false;
  Pace explain_pace_{500ms, 500ms};
  Pace compare_pace_{3s, 12s};  // A watch that has gone silent looks like a rollout that is slow.
  Pace inquiry_pace_{2s, 60s};
  Pace probe_pace_{30s, 120s};
  Errand<Inquiry> inquiry_;
  Errand<CacheNews> probe_;
  Errand<std::optional<model::StaleCache>> restore_;
};

}  // namespace

Result<> Follow(const kube::Client& client, const model::Object& workload, const Policy& policy,
                const Console& console) {
  const Reading first = ReadCounts(workload, policy.revision);
  if (first.stage == Stage::kRefused) return Stop(first.line);
  return Follower(client, workload, policy, console).Run();
}

}  // namespace truestatus::rollout
