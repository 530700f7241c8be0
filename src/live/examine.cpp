#include "live/examine.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <set>

#include "base/text.h"
#include "live/first_look.h"
#include "live/inquiry.h"
#include "live/next_look.h"
#include "verify/chain.h"

namespace truestatus::live {
namespace {

using model::ObjectKey;
using verify::Verdict;
using Units = std::set<ObjectKey>;

constexpr Duration kFirstPause{200};
constexpr Duration kUsualPause{1000};
// A controller that is merely busy catches up well within this time.
constexpr Seconds kProbeAfter{2};
// The server's clock counts whole seconds, and a look takes time.
constexpr Seconds kOvertime{3};
constexpr Seconds kLeastPatience{3};
constexpr int kMostTidyingLooks = 2;
constexpr size_t kMostBlockerNamespaces = 8;

// One live check, from the first lists to the causes.
class Examiner {
 public:
  Examiner(const kube::Client& client, const Request& request, verify::Examination& result)
      : request_(request),
        result_(result),
        reader_(client, result.cluster, request.journal, request.progress),
        inquiry_(client, request.api_servers,
                 std::clamp(request.grace, kLeastPatience, ProbeOptions().patience)) {}

  Result<> Run() {
    request_.progress("listing");
    RETURN_IF_ERROR(TakeFirstLook(reader_, request_.scope));
    if (request_.always_read_blockers) {
      for (const std::string& ns : NamespacesOf(request_.scope)) ListBlockers(reader_, ns);
    }
    RETURN_IF_ERROR(Judge({}));
    RETURN_IF_ERROR(Settle());
    RETURN_IF_ERROR(FindCauses());
    if (!caveat_.empty()) result_.report.notes.push_back(caveat_);
    return {};
  }

 private:
  using Clock = std::chrono::steady_clock;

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
    if (request_.add_node_evidence) {
      RETURN_IF_ERROR(request_.add_node_evidence(result_.cluster, doubted));
    }
    const Result<Time> now = reader_.client().Now();
    RETURN_IF_ERROR(now);
    result_.options.now = *now;
    JudgeAsRead();
    if (request_.journal != nullptr) request_.journal->Looked(*now);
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

  Result<> Settle() {
    const Clock::time_point start = Clock::now();
    if (!request_.one_look) RETURN_IF_ERROR(WaitOut(start));
    if (const Units wrong = With({Verdict::kWrong}); !wrong.empty()) {
      inquiry_.Begin(LeadsFrom(wrong));
      // Two looks in the same instant would confirm nothing.
      kube::SleepFor(std::chrono::ceil<Duration>(start + kUsualPause - Clock::now()));
    }
    return Confirm();
  }

  // Looks until each disagreement that it began with has ended or is wrong. One that begins
  // meanwhile is not waited for, or a busy cluster would never be answered.
  Result<> WaitOut(Clock::time_point start) {
    const Clock::time_point deadline = start + request_.grace + kOvertime;
    Units waiting = Undecided();
    Clock::duration pause = kFirstPause;
    while (!waiting.empty() && Clock::now() < deadline) {
      const auto waited = std::chrono::floor<Seconds>(Clock::now() - start);
      request_.progress(fmt::format("looking again at {}, for {} of at most {}",
                                    Count(std::ssize(waiting), "disagreement"), FormatAge(waited),
                                    FormatAge(request_.grace)));
      if (waited >= kProbeAfter) inquiry_.Begin(LeadsFrom(Doubted()));
      kube::SleepFor(std::chrono::ceil<Duration>(std::min(pause, deadline - Clock::now())));

      const Clock::time_point look_start = Clock::now();
      RETURN_IF_ERROR(LookAgain(Undecided(), Depth::kGlance));
      // Where a look is costly, the server gets as long a rest.
      pause = std::max<Clock::duration>(kUsualPause, Clock::now() - look_start);
      std::erase_if(waiting,
                    [left = Undecided()](const auto& unit) { return !left.contains(unit); });
    }
    return {};
  }

  // Leaves nothing wrong that etcd has not confirmed. Reading one unit's facts can make another
  // unit, which was read earlier, seem to disagree, so those are read too.
  Result<> Confirm() {
    Units confirmed;
    const auto unconfirmed = [&](Units units) {
      std::erase_if(units, [&](const ObjectKey& unit) { return confirmed.contains(unit); });
      return units;
    };
    for (int look = 0;; ++look) {
      Units units = unconfirmed(Doubted());
      const bool required = !unconfirmed(With({Verdict::kWrong})).empty();
      if (units.empty() || (!required && look >= kMostTidyingLooks)) return {};
      request_.progress(fmt::format("confirming {}", Count(std::ssize(units), "disagreement")));
      RETURN_IF_ERROR(LookAgain(units, Depth::kConfirm));
      confirmed.merge(units);
    }
  }

  Result<> FindCauses() {
    const Leads leads = LeadsFrom(With({Verdict::kWrong}));
    if (leads.kinds.empty()) return {};
    inquiry_.Begin(leads);
    if (!request_.always_read_blockers) ReadBlockersIn(leads.namespaces);
    request_.progress("probing the API servers' caches");
    CacheEvidence evidence = inquiry_.Conclude(leads);
    if (evidence.proofs.empty()) {
      caveat_ = std::move(evidence.caveat);
      JudgeAsRead();
      return {};
    }
    result_.cluster.stale_caches = std::move(evidence.proofs);
    return CorrectOwnReads();
  }

  void ReadBlockersIn(std::set<std::string> namespaces) {
    namespaces.erase("");  // That of a Node.
    if (namespaces.size() > kMostBlockerNamespaces) namespaces = NamespacesOf(request_.scope);
    for (const std::string& ns : namespaces) ListBlockers(reader_, ns);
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
    RETURN_IF_ERROR(LookAgain(Doubted(), Depth::kGlance));
    return reader_.mislisted().size() > mislisted ? Settle() : Confirm();
  }

  const Request& request_;
  verify::Examination& result_;
  Reader reader_;
  CacheInquiry inquiry_;
  std::string caveat_;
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
  return client.Now().map([&](Time now) { examination.options.now = now; });
}

void ReadBlockers(const kube::Client& client, const std::string& ns, model::Cluster& cluster) {
  Reader reader(client, cluster);
  ListBlockers(reader, ns);
}

}  // namespace truestatus::live
