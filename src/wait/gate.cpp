#include "wait/gate.h"

#include <algorithm>
#include <unordered_map>

#include "kinds/job/job.h"
#include "live/cache_view.h"
#include "report/words.h"
#include "verify/causes.h"
#include "verify/chain.h"
#include "wait/board.h"
#include "wait/watches.h"

namespace truestatus::wait {
namespace {

// Time alone changes a state only by whole seconds.
constexpr Duration kLookEvery{250};
// Most statuses follow their pods within this, and spare us reading those pods again.
constexpr Duration kUsualLag{150};
// A watch that has gone silent looks like a release that is slow.
constexpr Seconds kFirstDoubt{5};
// Only a GET gets past a cache that has lost an event, so a few objects are read one by one.
constexpr size_t kMostSpotChecks = 16;
constexpr size_t kSpotChecksInDoubt = 2;
// For the first answer, when the timeout is 0.
constexpr Seconds kFirstAnswer{30};

std::string CommonNamespace(const Request& request) {
  std::set<std::string> namespaces;
  for (const model::ObjectKey& target : request.targets) {
    if (target.kind->namespaced) namespaces.insert(target.ns.str());
  }
  return namespaces.size() == 1 ? *namespaces.begin() : "";
}

class Gate {
 public:
  using State = explain::State;

  Gate(const kube::Client& client, const Request& request, const Listener& listener)
      : request_(request),
        listener_(listener),
        clock_(client.clock()),
        board_(request),
        vigil_(client,
               {.collections = WhatToWatch(request),
                .focus = FocusOf(request),
                .compare_every = Clock::kForEver,
                .on_change = [this](const model::Object& object) { board_.See(object); },
                .on_json = [this](const auto& key, auto json) { board_.See(key, json); },
                .pulse = live::Pulse::kOnDoubt},
               CommonNamespace(request), request.grace),
        informer_(vigil_.engine().informer()),
        restore_check_(clock_) {}

  Outcome Run() {
    for (;;) {
      vigil_.Tick(board_.wants_verdicts());
      NoteTrouble();
      if (synced_) Look();
      if (synced_ && Ends()) return End(false);
      if (OutOfTime()) return End(true);
      vigil_.Probe(board_.leads());
    }
  }

 private:
  Duration elapsed() const { return clock_.Since(began_); }
  bool Compared(uint64_t ticket) const {
    return ticket != 0 && (!informer_.HasSynced() || informer_.compared() >= ticket);
  }

  void NoteTrouble() {
    const Result<> synced = Synced(informer_);
    synced_ = synced && informer_.listed();
    if (synced_ && !std::exchange(trouble_, "").empty()) {
      listener_.on_note("the cluster can be read again", elapsed());
    } else if (!synced && synced.error().code != ErrorCode::kCancelled && trouble_.empty()) {
      const Error& error = synced.error();
      trouble_ = error.line();
      listener_.on_note(trouble_ + "; trying again", elapsed());
    }
  }

  void Look() {
    const int64_t changes = vigil_.engine().verdicts().changes();
    if (!look_timer_.Due(clock_.Now()) && changes == changes_) return;
    changes_ = changes;
    board_.Look(vigil_.engine(), vigil_.scrutiny(), elapsed());
    std::vector<Row> shown;
    for (const Board::Entry& entry : board_.entries()) {
      explain::Standing& standing = shown.emplace_back(entry.row).standing;
      // Every status trails its last pod for a moment, which is no news.
      if (standing.status_behind && elapsed() - entry.since < kHonestLag) standing.detail.clear();
    }
    listener_.on_look(shown, elapsed());
    if (request_.hold > Duration{0}) KeepHold();
    if (first_ticket_ == 0) first_ticket_ = CompareRows(State::kDone, kMostSpotChecks);
    if (std::exchange(last_change_, board_.last_change()) != board_.last_change()) {
      doubt_timer_.Restart(clock_.Now() + kFirstDoubt);
    } else if (doubt_timer_.Due(clock_.Now()) && !AllDone()) {
      CompareRows(State::kUnknown, kSpotChecksInDoubt);
    }
  }

  // Holds our copy of the rows that are in that state or worse against fresh reads.
  uint64_t CompareRows(State least, size_t one_by_one) {
    std::vector<Row> rows = board_.rows();
    // A lost event can fool us most about a spec.
    std::ranges::stable_sort(rows, std::greater(), [&](const Row& row) {
      const model::Meta* meta = informer_.cluster().FindMeta(row.key);
      return std::pair(row.standing.state == State::kFailed,
                       meta == nullptr || meta->generation > 0);
    });
    std::vector<model::ObjectKey> keys;
    for (const Row& row : rows) {
      if (row.standing.state < least) continue;
      const bool single = keys.size() / 2 < one_by_one;
      keys.push_back({row.key.kind, row.key.ns, single ? row.key.name : model::Symbol()});
      keys.push_back({model::Pod::kKind, row.key.ns, {}});
    }
    return informer_.Compare(keys);
  }

  bool AllDone() const {
    return std::ranges::all_of(board_.entries(), [](const Board::Entry& entry) {
      return entry.row.standing.state == State::kDone;
    });
  }

  // A container can crash and be ready again between two reports of its kubelet.
  void KeepHold() {
    std::string broken = AllDone() ? "" : "not all is done any more";
    const model::Cluster& cluster = informer_.cluster();
    auto before = std::exchange(restarts_, {});
    for (const Board::Entry& entry : board_.entries()) {
      if (!broken.empty() || entry.row.key.kind == kSecret) continue;
      for (const model::ObjectKey& key : verify::FactsBehind(cluster, entry.row.key)) {
        const auto* pod =
            key.kind == model::Pod::kKind ? cluster.Find<model::Pod>(key.ns, key.name) : nullptr;
        if (pod == nullptr || !pod->active() || !pod->ready.holds()) continue;
        std::pair now(pod->ready.since, int64_t{0});
        for (const model::ContainerStatus& one : pod->containers) now.second += one.restart_count;
        restarts_[pod->meta.uid.str()] = now;
        const auto old = before.find(pod->meta.uid.str());
        if (old != before.end() && old->second != now) broken = key.str() + " did not stay ready";
      }
    }
    if (!broken.empty() && std::exchange(held_since_, std::nullopt)) {
      listener_.on_note(broken + ", so the hold begins anew", elapsed());
    }
    if (!held_since_ && AllDone()) {
      held_since_ = elapsed();
      listener_.on_note("all is done, and must stay so for " +
                            FormatAge(std::chrono::ceil<Seconds>(request_.hold)),
                        elapsed());
    }
  }

  // How it would end now, if fresh reads bore that out.
  State Verdict() const {
    // An operator or a Job of the same release may be about to write it.
    const bool may_be_written = std::ranges::any_of(board_.entries(), [](const Board::Entry& one) {
      return one.row.standing.state == State::kWaiting &&
             !one.row.standing.code.starts_with("missing-") &&
             (one.row.key.kind->custom || one.row.key.kind == kinds::Job::kKind);
    });
    State worst = State::kDone;
    bool open = false;
    for (const Board::Entry& entry : board_.entries()) {
      const explain::Standing& one = entry.row.standing;
      bool settled = one.state != State::kWaiting && elapsed() - entry.cause_since >= one.patience;
      if (one.state == State::kFailed) {
        settled = one.final || (settled && request_.fail_fast &&
                                !(may_be_written && one.code.starts_with("missing-")));
      }
      if (one.status_behind) settled = elapsed() - entry.since >= kUsualLag;
      open = open || !settled;
      if (settled) worst = std::max(worst, one.state);
    }
    if (worst == State::kFailed && request_.fail_fast) return worst;
    const bool holding = worst == State::kDone && request_.hold > Duration{0} &&
                         (!held_since_ || elapsed() - *held_since_ < request_.hold);
    return open || holding ? State::kWaiting : worst;
  }

  bool Ends() {
    const State verdict = Verdict();
    if (std::exchange(verdict_, verdict) != verdict) ticket_ = 0;
    // It runs while the statuses catch up with the last pod.
    if (verdict == State::kDone || (AllDone() && request_.hold == Duration{0})) {
      BeginRestoreCheck();
    } else {
      restore_check_.Cancel();
      restore_checked_ = false;
    }
    if (verdict == State::kWaiting) return false;
    if (verdict == State::kDone) return SuccessIsBorneOut() && Compared(first_ticket_);
    if (ticket_ == 0) ticket_ = CompareRows(verdict, kMostSpotChecks);
    return Compared(ticket_);
  }

  // A watch has just brought most successes. One against a status, or after a quiet hold, rests on
  // what our watches did not bring, and so on reading it again.
  bool SuccessIsBorneOut() {
    std::vector<model::ObjectKey> doubted;
    for (const Board::Entry& entry : board_.entries()) {
      if (!entry.row.standing.status_behind) continue;
      std::ranges::copy_if(
          verify::FactsBehind(informer_.cluster(), entry.row.key), std::back_inserter(doubted),
          [](const model::ObjectKey& key) { return key.kind != model::Lease::kKind; });
    }
    const bool rereads = !doubted.empty() || request_.hold > Duration{0};
    if (rereads && ticket_ == 0) {
      if (request_.hold > Duration{0}) CompareRows(State::kDone, kMostSpotChecks);
      ticket_ = informer_.Compare(doubted);
    }
    return RestoreCheckIsOver() && (!rereads || Compared(ticket_));
  }

  // The caches keep what a restore of etcd has undone.
  void BeginRestoreCheck() {
    const auto read =
        std::ranges::find_if(request_.targets, [](const auto& key) { return key.kind != kSecret; });
    if (read == request_.targets.end() || restore_checked_ || restore_check_.started()) return;
    restore_check_.Start([key = *read, client = informer_.client()](const std::stop_token& stop) {
      return live::CacheView(client.Cancellable(stop), key).FindRestore();
    });
  }

  bool RestoreCheckIsOver() {
    if (!restore_check_.started()) return true;
    auto found = restore_check_.Take(kUsualLag);
    restore_checked_ = found.has_value();
    if (found) restore_ = *std::move(found);
    return restore_checked_;
  }

  // What is about to be confirmed, or what a silent watch has kept from us, gets a last moment.
  bool OutOfTime() {
    const bool once = request_.timeout == Duration{0};
    if (elapsed() < request_.timeout) return false;
    if (once && !Compared(first_ticket_)) return elapsed() >= kFirstAnswer;
    if (!late_since_) {
      late_since_ = elapsed();
      last_ticket_ = once ? first_ticket_ : CompareRows(State::kUnknown, kSpotChecksInDoubt);
    }
    const bool ending = verdict_ != State::kWaiting || (AllDone() && request_.hold == Duration{0});
    if (synced_ && Compared(last_ticket_) && !ending) return true;
    return elapsed() - *late_since_ >= (once ? kFirstAnswer : kLastLook);
  }

  Outcome End(bool timed_out) const {
    Outcome outcome{board_.rows(), elapsed(), timed_out};
    if (first_ticket_ == 0) {
      for (const model::ObjectKey& target : request_.targets) outcome.rows.push_back({target});
    }
    const bool all_done = timed_out && synced_ && AllDone();
    outcome.hold_unmet = all_done && verdict_ == State::kWaiting && request_.hold > Duration{0};
    for (Row& row : outcome.rows) {
      if (restore_) {
        row.standing = {State::kFailed, "etcd-restored", report::StaleCacheText(*restore_),
                        std::string(verify::kRestoreRemedy)};
      } else if (timed_out && row.standing.state == State::kDone && !outcome.hold_unmet &&
                 (!synced_ || all_done)) {
        row.standing = {State::kUnknown, "unreachable", "it could not be read in time", trouble_,
                        false};
      }
    }
    return outcome;
  }

  const Request& request_;
  const Listener& listener_;
  Clock& clock_;
  const Instant began_ = clock_.Now();
  Board board_;
  Vigil vigil_;
  live::Informer& informer_;

  bool synced_ = false;
  std::string trouble_;
  int64_t changes_ = 0;
  kube::BackoffTimer look_timer_{{kLookEvery, kLookEvery}};
  std::optional<Duration> last_change_;
  kube::BackoffTimer doubt_timer_{{Seconds{30}, Seconds{120}}};

  std::optional<Duration> held_since_;
  std::unordered_map<std::string, std::pair<model::Stamp, int64_t>> restarts_;  // By pod UID.

  State verdict_ = State::kWaiting;
  uint64_t first_ticket_ = 0;  // Of the comparison that shows the first lists to be true.
  uint64_t ticket_ = 0;        // Of the one that bears out `verdict_`.
  uint64_t last_ticket_ = 0;
  std::optional<Duration> late_since_;
  bool restore_checked_ = false;
  std::optional<model::StaleCache> restore_;
  Task<std::optional<model::StaleCache>> restore_check_;
};

}  // namespace

Outcome Await(const kube::Client& client, const Request& request, const Listener& listener) {
  return Gate(client, request, listener).Run();
}

}  // namespace truestatus::wait
