#include "live/examine.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <set>

#include "base/task.h"
#include "base/text.h"
#include "kinds/daemon_set/daemon_set.h"
#include "kinds/stateful_set/stateful_set.h"
#include "live/cache_view.h"
#include "live/confirmations.h"
#include "live/first_look.h"
#include "live/leads.h"
#include "live/next_look.h"
#include "verify/causes.h"
#include "verify/chain.h"
#include "verify/context.h"

namespace truestatus::live {
namespace {

using model::ObjectKey;
using verify::Verdict;

constexpr Duration kFirstPause{200};
constexpr Duration kUsualPause{1000};
constexpr Duration kLongestPause{3000};
// A controller that is merely busy catches up well within this time.
constexpr Seconds kProbeAfter{2};
// A disagreement that dates from later than this after the first look is another one.
constexpr Seconds kSameDisagreement{3};
// Long enough for the controller manager's Lease to run out, at its default duration.
constexpr Seconds kLongestLeaseWait{20};
constexpr Seconds kLeastPatience{3};
constexpr int kMostTidyingLooks = 2;
constexpr size_t kMostBlockerNamespaces = 8;

// Moves the time on. The controller manager's Lease is read with it, or it would seem to lapse.
Result<> ReadClock(Reader& reader, verify::Options& options) {
  RETURN_IF_ERROR(reader.Get(std::array{verify::ControllerManagerLease()}));
  return reader.client().Now().map(
      [&](Time date) { options.now = reader.cluster().heartbeats.ClusterTime(date); });
}

// Only the cache of a resource that was written after the backup is ahead. Leases always were,
// but may have an etcd of their own.
std::vector<model::StaleCache> FindRestore(const Reader& reader, const verify::Scope& scope) {
  const model::Kind busiest = std::ranges::max(model::AllKinds(), {}, [&](model::Kind kind) {
    return kind == model::Lease::kKind || kind->custom ? 0 : reader.FirstListedAt(kind);
  });
  const auto ask = [&](model::Kind kind) {
    const model::Symbol ns(CollectionOf(kind, *NamespacesOf(scope).begin()).ns);
    return CacheView(reader.client(), {kind, ns}).FindRestore();
  };
  auto proof = ask(busiest);
  if (!proof && reader.FirstListedAt(model::Lease::kKind) != 0) proof = ask(model::Lease::kKind);
  if (!proof) return {};
  return {*std::move(proof)};
}

// One live check, from the first lists to the causes.
class Examiner {
 public:
  Examiner(const kube::Client& client, const Request& request, verify::Examination& result)
      : request_(request),
        result_(result),
        clock_(client.clock()),
        reader_(client, result.cluster, request.journal, request.progress),
        // A capture may be asked other questions later, and a node tells of all its pods.
        lister_(reader_, request.scope,
                request.whole || request.journal != nullptr || request.add_node_evidence),
        early_probe_(clock_) {}

  Result<> Run() {
    request_.progress("listing");
    RETURN_IF_ERROR(lister_.TakeFirstLook());
    result_.cluster.stale_caches = FindRestore(reader_, request_.scope);
    if (request_.always_read_blockers) {
      for (const std::string& ns : NamespacesOf(request_.scope)) lister_.ListBlockers(ns);
    }
    RETURN_IF_ERROR(Judge({}));
    if (const model::Lease* lease = verify::FindControllerManager(result_.cluster)) {
      first_renewal_ = lease->renewed;
    }
    RETURN_IF_ERROR(Settle());
    return FindCauses();
  }

 private:
  // The units that have a finding with one of those verdicts.
  Units With(std::initializer_list<Verdict> verdicts) const {
    Units units;
    for (const verify::Finding& finding : result_.report.findings) {
      if (std::ranges::count(verdicts, finding.verdict) == 0) continue;
      units.insert(verify::UnitOf(result_.cluster, finding.object.key));
    }
    return units;
  }
  Units Undecided() const { return With({Verdict::kSettling, Verdict::kSuspect}); }
  // Those that are wrong, or suspect for longer than we wait.
  Units Lasting() const {
    Units units = With({Verdict::kWrong});
    for (const verify::Finding& finding : result_.report.findings) {
      if (finding.outlasts_check) units.insert(verify::UnitOf(result_.cluster, finding.object.key));
    }
    return units;
  }
  Units Doubted() const { return With({Verdict::kSettling, Verdict::kSuspect, Verdict::kWrong}); }

  Leads LeadsFrom(const Units& units) const {
    Leads leads;
    for (const verify::Finding& finding : result_.report.findings) {
      const ObjectKey& key = finding.object.key;
      if (units.contains(verify::UnitOf(result_.cluster, key))) leads.AddStatus(key);
    }
    for (const ObjectKey& key : reader_.mislisted()) leads.AddListed(key);
    return leads;
  }

  // Judges everything, since a fact that was read for one unit may bear on another.
  Result<> Judge(std::span<const ObjectKey> doubted) {
    RETURN_IF_ERROR(lister_.Follow());
    if (request_.add_node_evidence) {
      RETURN_IF_ERROR(request_.add_node_evidence(result_.cluster, doubted));
    }
    RETURN_IF_ERROR(ReadClock(reader_, result_.options));
    RETURN_IF_ERROR(HearLateLeases());
    JudgeAsRead();
    if (ReadWantedEvents()) JudgeAsRead();
    const Result<bool> widened = lister_.WidenFor(result_.report);
    RETURN_IF_ERROR(widened);
    if (*widened) return Judge(doubted);
    if (request_.journal != nullptr) request_.journal->Looked(result_.options.now);
    return {};
  }

  // Events are many, so they are listed only where a rule lacks them. Returns whether any were.
  bool ReadWantedEvents() {
    std::set<std::string> wanted;
    for (const model::Gap& gap : result_.report.gaps) {
      if (gap.kind == model::Event::kInfo.name && asked_for_events_.insert(gap.ns).second)
        wanted.insert(gap.ns);
    }
    ReadBlockers(wanted);
    return !wanted.empty();
  }

  void ReadBlockers(const std::set<std::string>& namespaces) {
    const bool many = namespaces.size() > kMostBlockerNamespaces;
    for (const std::string& ns : many ? NamespacesOf(request_.scope) : namespaces)
      lister_.ListBlockers(ns);
  }

  // A Lease that is late by the clock is alive all the same if it advances.
  Result<> HearLateLeases() {
    const Instant deadline = clock_.Now() + kLongestLeaseWait;
    while (clock_.Now() < deadline) {
      const std::vector<ObjectKey> late = verify::LateLeases(result_.cluster, result_.options.now);
      if (late.empty()) break;
      request_.progress(
          fmt::format("waiting for the renewal of {}", Count(std::ssize(late), "late Lease")));
      RETURN_IF_ERROR(Pause(kUsualPause));
      RETURN_IF_ERROR(ReadAgain(reader_, late, Depth::kGlance));
      RETURN_IF_ERROR(ReadClock(reader_, result_.options));
    }
    return {};
  }

  void JudgeAsRead() {
    result_.report =
        verify::JudgeAll(result_.cluster, request_.scope, result_.options, &result_.sightings);
  }

  Result<> LookAgain(const Units& units, Depth depth) {
    const std::vector<ObjectKey> keys(units.begin(), units.end());
    RETURN_IF_ERROR(TakeNextLook(reader_, keys, depth));
    return Judge(keys);
  }

  Result<> Pause(Duration time) const { return reader_.client().Sleep(time); }

  bool Restored() const { return model::FindAhead(result_.cluster.stale_caches) != nullptr; }

  Result<> Settle() {
    confirmations_ = {};
    // After a restore nothing settles, and the cause of everything is known.
    if (Restored()) return Confirm();
    if (!request_.one_look) RETURN_IF_ERROR(WaitOut());
    BeginProbe(LeadsFrom(Lasting()));
    if (!request_.one_look) RETURN_IF_ERROR(WaitForLease());
    return Confirm();
  }

  // Those of `units` that are undecided, over a disagreement that began by `latest`.
  Units StillOpen(const Units& units, Time latest) const {
    const Time undated = result_.options.now - request_.grace;
    Units open;
    for (const verify::Finding& finding : result_.report.findings) {
      const bool decided = finding.verdict == Verdict::kWrong || finding.outlasts_check;
      if (decided || finding.since.value_or(undated) > latest) continue;
      const ObjectKey unit = verify::UnitOf(result_.cluster, finding.object.key);
      if (units.contains(unit)) open.insert(unit);
    }
    return open;
  }

  // Looks until each disagreement that it began with has ended or is wrong. One that begins
  // meanwhile is not waited for, or a busy cluster would never be answered.
  Result<> WaitOut() {
    const Instant start = clock_.Now();
    const Time first_look = result_.options.now;
    const Time latest = first_look + kSameDisagreement;
    const Seconds wait = request_.grace + kLongestAllowance;
    const auto deadline = [&] {
      return start + wait + result_.sightings.TakeoverDelay(first_look, wait);
    };
    Duration pause = kFirstPause;
    for (Units open = Undecided(); !open.empty() && clock_.Now() < deadline();
         open = StillOpen(open, latest)) {
      const auto waited = std::chrono::floor<Seconds>(clock_.Since(start));
      request_.progress(fmt::format("waiting for {} to end or to outlast the grace of {}: {}",
                                    Count(std::ssize(open), "disagreement"),
                                    FormatAge(request_.grace), FormatAge(waited)));
      if (waited >= kProbeAfter) BeginProbe(LeadsFrom(Doubted()));
      RETURN_IF_ERROR(Pause(pause));

      const Instant look_start = clock_.Now();
      RETURN_IF_ERROR(LookAgain(Undecided(), Depth::kGlance));
      // Where a look is costly, the server gets a rest.
      pause = std::clamp(clock_.Since(look_start), kUsualPause, kLongestPause);
    }
    return {};
  }

  bool BlamesAController() const {
    return std::ranges::any_of(result_.report.findings, [](const verify::Finding& finding) {
      return finding.verdict == Verdict::kWrong && verify::IsControllersFault(finding);
    });
  }

  // Whether the controller manager has missed a renewal, or is blamed and has shown no sign of
  // life during this check, but is not yet known to have stopped.
  bool LeaseInDoubt() const {
    const model::Cluster& cluster = result_.cluster;
    const model::Lease* lease = verify::FindControllerManager(cluster);
    if (lease == nullptr || !lease->renewed) return false;
    const Time now = result_.options.now;
    const Seconds left = verify::LeaseExpiry(*lease, cluster).time() - now;
    const Seconds still = now - cluster.heartbeats.LastHeard(*lease).time();
    const bool silent = lease->renewed == first_renewal_ || still > lease->duration / 4;
    return (still > lease->renewal_period() || (silent && BlamesAController())) &&
           left > Seconds(0) && left <= kLongestLeaseWait;
  }

  Result<> WaitForLease() {
    const Instant deadline = clock_.Now() + kLongestLeaseWait;
    while (LeaseInDoubt() && clock_.Now() < deadline) {
      request_.progress("waiting to see whether the controller manager renews its Lease");
      RETURN_IF_ERROR(Pause(kUsualPause));
      RETURN_IF_ERROR(LookAgain(Doubted(), Depth::kGlance));
    }
    return {};
  }

  // Leaves nothing wrong but what was wrong at one look, and again a second later by etcd's word.
  // Reading one unit's facts can make another, which was read earlier, seem to disagree, so those
  // are read too.
  Result<> Confirm() {
    for (int look = 0;; ++look) {
      const std::vector<ObjectKey> accused = confirmations_.Look(With({Verdict::kWrong}), rounds_);
      Units doubted = Doubted();
      std::erase_if(doubted, [&](const ObjectKey& unit) { return confirmations_.Confirmed(unit); });
      if (doubted.empty() || (accused.empty() && look >= kMostTidyingLooks)) return {};
      request_.progress(fmt::format("confirming {}", Count(std::ssize(doubted), "disagreement")));
      if (!accused.empty()) RETURN_IF_ERROR(Pause(kUsualPause));
      RETURN_IF_ERROR(LookAgain(doubted, accused.empty() ? Depth::kGlance : Depth::kConfirm));
      confirmations_.Await(accused, ++rounds_);
    }
  }

  CacheEvidence Probe(const Leads& leads, const std::stop_token& stop) const {
    return ProbeLeads(reader_.client().Cancellable(stop), request_.api_servers, leads,
                      std::clamp(request_.grace, kLeastPatience, ProbeOptions().patience));
  }

  // The first leads are probed while the check waits.
  void BeginProbe(const Leads& leads) {
    if (early_probe_.started() || leads.kinds.empty()) return;
    early_leads_ = leads;
    early_probe_.Start([this](const std::stop_token& stop) { return Probe(early_leads_, stop); });
  }

  // Waits for that, and probes whatever it did not cover.
  CacheEvidence FinishProbe(Leads leads) {
    const std::stop_token& stop = reader_.client().stop();
    CacheEvidence evidence = early_probe_.Take(Clock::kForEver, stop).value_or(CacheEvidence());
    std::erase_if(leads.kinds,
                  [&](model::Kind kind) { return early_leads_.Answer(leads, kind, evidence); });
    if (leads.kinds.empty()) return evidence;
    CacheEvidence later = Probe(leads, stop);
    std::ranges::copy_if(evidence.proofs, std::back_inserter(later.proofs),
                         [&](const auto& proof) { return !leads.kinds.contains(*proof.kind); });
    if (later.caveat.empty()) later.caveat = evidence.caveat;
    return later;
  }

  Result<> FindCauses() {
    const Leads leads = LeadsFrom(Lasting());
    if (leads.kinds.empty() || Restored()) return {};
    BeginProbe(leads);
    if (!request_.always_read_blockers) ReadBlockersOfLasting();
    request_.progress("probing the API servers' caches");
    CacheEvidence evidence = FinishProbe(leads);
    RETURN_IF_ERROR(Pause({}));
    if (evidence.proofs.empty()) {
      JudgeAsRead();
      if (BlamesAController() && !evidence.caveat.empty()) {
        result_.report.notes.push_back(std::move(evidence.caveat));
      }
      return {};
    }
    result_.cluster.stale_caches = std::move(evidence.proofs);
    return CorrectOwnReads();
  }

  // An Event may show that a refused pod is behind the finding, or what it holds up.
  void ReadBlockersOfLasting() {
    constexpr std::array kQuiet{kinds::DaemonSet::kKind, kinds::StatefulSet::kKind,
                                model::ResourceQuota::kKind};
    std::set<std::string> namespaces;
    for (const ObjectKey& unit : Lasting()) {
      if (std::ranges::count(kQuiet, unit.kind) > 0 || asked_for_events_.contains(unit.ns.str()))
        namespaces.insert(unit.ns.str());
    }
    ReadBlockers(namespaces);
  }

  // Our own lists may have come from the stale cache.
  Result<> CorrectOwnReads() {
    std::vector<ObjectKey> differing;
    for (const model::StaleCache& cache : result_.cluster.stale_caches) {
      std::ranges::copy_if(cache.differing, std::back_inserter(differing), [&](const auto& key) {
        return result_.cluster.coverage.Of(key.kind, key.ns.view()) == model::Extent::kProven;
      });
    }
    const size_t mislisted = reader_.mislisted().size();
    RETURN_IF_ERROR(reader_.Get(differing));
    const Units doubted = Doubted();
    RETURN_IF_ERROR(Judge(std::vector(doubted.begin(), doubted.end())));
    return reader_.mislisted().size() > mislisted ? Settle() : Confirm();
  }

  const Request& request_;
  verify::Examination& result_;
  Clock& clock_;
  Reader reader_;
  Lister lister_;
  model::Stamp first_renewal_;  // Of the controller manager's Lease, at the first look.
  std::set<std::string> asked_for_events_;
  Confirmations confirmations_;
  uint64_t rounds_ = 0;
  Leads early_leads_;
  Task<CacheEvidence> early_probe_;
};

}  // namespace

Result<verify::Examination> Examine(const kube::Client& client, const Request& request) {
  for (const std::string& url : request.api_servers) RETURN_IF_ERROR(AddressIn(url));
  verify::Examination examination{.options = {.grace = request.grace, .ignores = request.ignores}};
  RETURN_IF_ERROR(Examiner(client, request, examination).Run());
  return examination;
}

Result<> Reread(const kube::Client& client, std::span<const ObjectKey> units,
                verify::Examination& examination) {
  Reader reader(client, examination.cluster);
  RETURN_IF_ERROR(TakeNextLook(reader, units, Depth::kConfirm));
  return ReadClock(reader, examination.options);
}

}  // namespace truestatus::live
