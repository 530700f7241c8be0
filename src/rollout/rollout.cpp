#include "rollout/rollout.h"

#include <algorithm>
#include <array>

#include "live/cache_view.h"
#include "verify/chain.h"

namespace truestatus::rollout {
namespace {

using namespace std::chrono_literals;
using verify::Verdict;
using wait::kHonestLag;
using wait::kLastLook;

constexpr size_t kMostPodsRead = 1000;

Result<> Refused(std::string what) { return Fail({ErrorCode::kRefused, std::move(what)}); }

}  // namespace

Rollout::Rollout(live::Engine& engine, const model::Object& workload, const Policy& policy,
                 const Console& console)
    : engine_(engine),
      clock_(engine.informer().client().clock()),
      key_(model::KeyOf(workload)),
      policy_(policy),
      narrator_(console, key_),
      latest_(model::MetaOf(workload)),
      read_(clock_) {
  compare_timer_.Restart(began_ + kHonestLag);
  const Reading first = ReadCounts(workload, policy.revision);
  if (first.stage == Stage::kRefused) End(Refused(first.line));
  if (policy.watch && first.waiting()) narrator_.Stock(first.line);
}

void Rollout::See(const model::Object& object) {
  const model::Meta& meta = model::MetaOf(object);
  if (end_ || ending_ || model::KeyOf(object) != key_ ||
      meta.resource_version <= latest_.resource_version) {
    return;
  }
  if (meta.uid != latest_.uid) return End(Refused("object has been deleted"));
  latest_ = meta;
  // kubectl prints a line for each version. That of success is held back until the pods agree.
  const Reading reading = ReadCounts(object, policy_.revision);
  if (policy_.watch && reading.waiting()) narrator_.Stock(reading.line);
}

void Rollout::Step(const Scrutiny& scrutiny) {
  if (const auto held = engine_.cluster().Copy(key_)) See(*held);
  TakeRead();
  if (end_) return;
  usable_ = engine_.informer().listed() && HoldsLatest() && wait::Synced(engine_.informer());
  if (usable_ && !ending_) Look();
  if (usable_ && (!ending_ || ending_->action == Action::kFail)) TakeFindings(scrutiny);
  if (ending_) return FailOnceExplained();
  if (usable_) {
    Decision decision = Decide(situation_, policy_);
    if (decision.action != Action::kWait) return BeginEnding(std::move(decision));
    Narrate();
  }
  if (policy_.timeout > 0s && clock_.Since(began_) >= policy_.timeout) {
    BeginEnding({Action::kFail, "timed out waiting for the condition"});
  }
}

void Rollout::ReadIfDue() {
  if (end_ || read_.started() || (ending_ && ending_->action == Action::kFail)) return;
  const Instant now = clock_.Now();
  // A stale cache can lack the workload, or hold an old copy. Only a GET is then believed. That
  // also keeps a user going who may get the workload, but not list or watch it.
  const bool watched = HoldsLatest() && engine_.cluster().coverage.Of(key_.kind, key_.ns.view()) !=
                                            model::Extent::kAbsent;
  const bool poll = !ending_ && engine_.informer().listed() && !watched && poll_timer_.Due(now);
  const bool compare = !ending_ && compare_timer_.Due(now);
  if (!ending_ && !poll && !compare) return;
  if (compare) {
    std::vector keys{key_};
    for (const verify::Listing& listing : verify::ListingsBehind(engine_.cluster(), key_)) {
      if (listing.selector) keys.push_back({listing.kind, key_.ns, {}});
    }
    engine_.informer().Compare(keys);
  }
  read_.Start([poll, compare, key = key_, version = latest_.resource_version,
               link = engine_.informer().client()](const std::stop_token& stop) {
    const kube::Client client = link.Cancellable(stop);
    const auto stored = kube::Get(client, key);
    if (!stored) return Read();
    const live::Copy copy = *stored ? live::RevisionOf(model::MetaOf(**stored)) : live::Copy();
    Read read{live::CacheView(client, key).FindUndoneWrite(key, copy, version),
              poll ? *stored : std::nullopt, !copy};
    if (!read.restore && compare) {
      read.restore = live::CacheView(client, {model::Pod::kKind, key.ns}).FindRestore();
    }
    return read;
  });
}

live::Leads Rollout::Leads() const {
  live::Leads leads;
  if (end_) return leads;
  for (const model::ObjectKey& object : doubted_) leads.AddStatus(object);
  if (assessment().counts.stage == Stage::kUnobserved && situation_.unchanged_for >= kHonestLag) {
    leads.AddListed(key_);
  }
  return leads;
}

bool Rollout::WantsVerdicts() const {
  if (end_ || ending_) return !end_ && ending_->action == Action::kFail;
  return (assessment().split() || disputed_) && Lasting();
}

void Rollout::TakeRead() {
  std::optional<Read> read = read_.Take();
  if (!read) return;
  if (read->restore) {
    // No watch can be believed any more, and no controller sees the rollout.
    narrator_.Restored(*read->restore);
    return End(Refused("cannot follow the rollout: etcd has likely been restored from a backup"));
  }
  if (ending_) return Succeed();
  if (read->gone) return End(Refused("object has been deleted"));
  if (read->polled) engine_.informer().Put(*std::move(read->polled));
}

bool Rollout::HoldsLatest() const {
  const model::Meta* held = engine_.cluster().FindMeta(key_);
  return held != nullptr && held->resource_version >= latest_.resource_version;
}

void Rollout::Look() {
  const model::Cluster& cluster = engine_.cluster();
  const Assessment now = *Assess(cluster, key_, engine_.informer().Now(), policy_.revision);
  if (now != assessment()) {
    situation_.assessment = now;
    changed_ = clock_.Now();
    ticket_ = 0;
    split_echoed_ = false;
    compare_timer_.Restart(
        std::max(began_ + kHonestLag, changed_ + (now.split() ? kHonestLag / 3 : 2 * kHonestLag)));
  }
  situation_.unchanged_for = clock_.Since(changed_);
  if (!now.pods) {
    narrator_.Unverified(cluster.coverage.GapIn(model::Pod::kKind, key_.ns.view()));
  } else if (!(now.pods_done() && !now.split()) && explain_timer_.Due(clock_.Now())) {
    const explain::Explanation explanation = Explain();
    situation_.holds = FindHolds(explanation, cluster);
    disputed_ = explanation.verdict > Verdict::kUnknown;
  }
  if (now.pods_done()) situation_.holds.clear();
}

void Rollout::TakeFindings(const Scrutiny& scrutiny) {
  situation_.stale_caches.clear();
  live::Leads spec;
  spec.AddListed(key_);
  if (assessment().counts.stage == Stage::kUnobserved && scrutiny.Answers(spec)) {
    std::ranges::copy_if(scrutiny.evidence.proofs, std::back_inserter(situation_.stale_caches),
                         [&](const model::StaleCache& cache) { return cache.kind == key_.kind; });
    narrator_.Caches(situation_.stale_caches, scrutiny.evidence.caveat);
  }
  const bool was_stuck = std::ranges::any_of(std::exchange(situation_.wrong, {}), IsAboutCounts);
  situation_.borne_out = false;
  if (!scrutiny.report) return;

  const verify::Report& report = *scrutiny.report;
  const auto below = report.findings.empty() ? std::vector<model::ObjectKey>()
                                             : verify::FactsBehind(engine_.cluster(), key_);
  bool undecided = false;
  awaits_evidence_ = false;
  doubted_.clear();
  for (const verify::Finding& finding : report.findings) {
    const model::ObjectKey& object = finding.object.key;
    if (object.ns != key_.ns || std::ranges::count(below, object) == 0) continue;
    live::Leads leads;
    leads.AddStatus(object);
    const bool wrong = finding.verdict == Verdict::kWrong;
    if (engine_.Confirming(object) || (wrong && !scrutiny.Answers(leads))) {
      awaits_evidence_ = true;
    } else if (wrong) {
      situation_.wrong.push_back(finding);
    }
    undecided = undecided || !wrong;
    if (wrong || (policy_.watch && situation_.unchanged_for >= 2 * kHonestLag)) {
      doubted_.push_back(object);
    }
  }
  narrator_.Findings(situation_.wrong, report.now);

  // A success against the counts rests on each pod, as etcd has it once they are known to be stuck.
  const bool stuck = std::ranges::any_of(situation_.wrong, IsAboutCounts);
  if (stuck && !was_stuck && !ending_) ticket_ = 0;
  if (ticket_ == 0 && assessment().split() && Lasting()) {
    ticket_ = engine_.Reread(std::array{key_}, stuck ? kMostPodsRead : 0);
  }
  const bool waits = undecided && policy_.watch &&
                     situation_.unchanged_for < policy_.grace + live::kLongestAllowance;
  situation_.borne_out =
      ticket_ != 0 && engine_.informer().compared() >= ticket_ && !awaits_evidence_ && !waits;
}

void Rollout::Narrate() {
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

// A success waits for one more read, which would show a restore, and a failure for its explanation.
void Rollout::BeginEnding(Decision decision) {
  if (decision.action == Action::kLeave) {
    if (assessment().split()) narrator_.Split(assessment(), policy_.grace);
    narrator_.Stock(decision.line);
    narrator_.Waiting(situation_.holds);
    return End({});
  }
  if (assessment().counts.stage == Stage::kRefused) return End(Refused(decision.line));
  read_.Cancel();
  if (decision.action == Action::kFail) ticket_ = engine_.Reread(std::array{key_}, 0);
  ending_ = std::move(decision);
  changed_ = clock_.Now();
}

void Rollout::Succeed() {
  if (ending_->action == Action::kOverrule) narrator_.Overruled(situation_.wrong);
  narrator_.Stock(ending_->line);
  End({});
}

void Rollout::FailOnceExplained() {
  const bool fresh = usable_ && engine_.informer().compared() >= ticket_ && !awaits_evidence_;
  if (ending_->action != Action::kFail || (!fresh && clock_.Since(changed_) < kLastLook)) return;
  // Leases that are slow to be listed are no reason to say nothing.
  const Result<> synced = wait::Synced(engine_.informer());
  if (engine_.informer().listed() && HoldsLatest() &&
      (synced || synced.error().code == ErrorCode::kCancelled)) {
    narrator_.Explanation(Explain());
  } else {
    narrator_.Unread();
  }
  End(Refused(ending_->line));
}

void Rollout::End(Result<> end) {
  read_.Cancel();
  end_ = std::move(end);
}

explain::Explanation Rollout::Explain() const {
  const verify::Options options{.now = engine_.informer().Now(), .grace = policy_.grace};
  return explain::Explain({engine_.cluster(), options, engine_.verdicts().sightings()}, key_);
}

bool Rollout::Lasting() const { return !policy_.watch || situation_.unchanged_for >= kHonestLag; }

}  // namespace truestatus::rollout
