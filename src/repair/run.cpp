#include "repair/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "base/text.h"
#include "repair/readiness.h"
#include "repair/write.h"
#include "verify/chain.h"

namespace truestatus::repair {
namespace {

using verify::Verdict;

// Putting one hop right can show that the next is wrong, and the chain is no longer than this.
constexpr int kMostRounds = 3;
constexpr Duration kBetweenLooks{500};
constexpr const char* kBlockedByCause = "a write cannot help while its cause lasts";

// Adds an entry for each wrong finding that has none.
void AddEntries(const verify::Examination& examination, bool write_ready, Run& run) {
  std::set<std::tuple<model::ObjectKey, std::string_view, std::string_view>> known;
  const auto is_new = [&](const verify::Finding& finding) {
    return known.emplace(finding.object.key, finding.object.uid.view(), finding.rule).second;
  };
  for (const Entry& entry : run.entries) is_new(entry.remedy.finding);
  for (Remedy& remedy : Plan(examination.report.findings, examination.cluster, write_ready)) {
    if (!is_new(remedy.finding)) continue;
    const model::ObjectKey unit = verify::UnitOf(examination.cluster, remedy.finding.object.key);
    const model::Meta* meta = examination.cluster.FindMeta(unit);
    run.entries.push_back(
        {std::move(remedy), {unit, meta != nullptr ? meta->uid : model::Symbol()}});
  }
  run.report = examination.report;
}

// Closes the entries that have no step, and returns the other open ones by hop.
std::map<int, std::vector<Entry*>> WorkByHop(Run& run) {
  std::map<int, std::vector<Entry*>> hops;
  for (Entry& entry : run.entries) {
    if (entry.outcome != Outcome::kPlanned) continue;
    if (entry.remedy.approach == Approach::kWrite) {
      hops[verify::HopOf(entry.remedy.finding.object.key.kind)].push_back(&entry);
    } else if (entry.remedy.approach == Approach::kBlocked) {
      entry.GiveUp(kBlockedByCause);
    } else {
      entry.Close(Outcome::kAdviceOnly, "a nudge cannot help");
    }
  }
  return hops;
}

// The finding that best continues the entry's, or null. Another rule's finding on the same
// object counts too, or a status that went from one falsehood to another would pass for right.
const verify::Finding* Successor(const verify::Finding& subject, const verify::UnitResult& result) {
  const auto likeness = [&](const verify::Finding& finding) {
    return std::tuple(finding.object.key == subject.object.key, finding.rule == subject.rule,
                      finding.verdict);
  };
  const verify::Finding* best = nullptr;
  for (const verify::Judgement& judgement : result.objects) {
    for (const verify::Finding& finding : judgement.findings) {
      const bool related = finding.object.key == subject.object.key || finding.rule == subject.rule;
      if (!related || finding.verdict < Verdict::kSettling) continue;
      if (best == nullptr || likeness(finding) > likeness(*best)) best = &finding;
    }
  }
  return best;
}

// Records that look in the sightings. The finding is as it is now, if it is in doubt or wrong.
std::pair<Standing, verify::Finding> JudgeAgain(const Entry& entry,
                                                verify::Examination& examination) {
  const verify::Finding& subject = entry.remedy.finding;
  const model::Meta* meta = examination.cluster.FindMeta(entry.unit.key);
  if (!entry.unit.uid.empty() && (meta == nullptr || meta->uid != entry.unit.uid)) {
    return {Standing::kGone, {}};
  }
  const verify::Judge judge(examination.cluster, examination.options, &examination.sightings);
  const verify::UnitResult result = judge(entry.unit.key);
  if (const verify::Finding* finding = Successor(subject, result)) {
    return {finding->verdict == Verdict::kWrong ? Standing::kWrong : Standing::kInDoubt, *finding};
  }
  for (const verify::Judgement& judgement : result.objects) {
    if (judgement.object.key == subject.object.key && judgement.verdict == Verdict::kUnknown) {
      return {Standing::kUnknown, {}};
    }
  }
  return {Standing::kRight, {}};
}

// Brings its outcome into line with a new look at everything.
void Reconcile(Entry& entry, verify::Examination& examination) {
  const Standing standing = JudgeAgain(entry, examination).first;
  if (entry.ended() && standing == Standing::kWrong) {
    entry.GiveUp("it came right, and then went wrong again");
  } else if (!entry.ended() && (standing == Standing::kRight || standing == Standing::kGone)) {
    entry.Close(Outcome::kResolved, "it was no longer wrong at the last look");
  }
}

// Any other failure concerns one object, and the rest go on.
bool EndsTheRun(const Error& error) {
  return error.code == ErrorCode::kUnreachable || error.code == ErrorCode::kUnauthorized ||
         error.code == ErrorCode::kCancelled;
}

void Conclude(Entry& entry, Move move, const LoopState& state) {
  switch (move) {
    case Move::kWait:
    case Move::kWrite:
      return;
    case Move::kRepaired:
      entry.Close(
          Outcome::kRepaired,
          "it stayed right for " + FormatAge(std::chrono::ceil<Seconds>(state.patience.hold)));
      entry.took = state.took;
      return;
    case Move::kResolved:
      return entry.Close(Outcome::kResolved, "it came right with no write to it");
    case Move::kGone:
      return entry.Close(Outcome::kResolved, "it was deleted or replaced meanwhile");
    case Move::kUnknown:
      return entry.GiveUp("the facts to judge it by can no longer be read");
    case Move::kBlocked:
      return entry.GiveUp(kBlockedByCause);
    case Move::kNoStep:
      return entry.Close(Outcome::kAdviceOnly, "no write can help it now");
    case Move::kIneffective:
      return entry.GiveUp("it is still wrong after every step");
    case Move::kRelapsed:
      return entry.GiveUp("it came right after the write, and then went wrong again");
    case Move::kUnsteady:
      return entry.GiveUp("it keeps changing, and is neither right nor wrong for long",
                          "run this again once it has settled");
    case Move::kContended:
      return entry.GiveUp("it changed again between every judgement and its write",
                          "find what keeps writing to it");
  }
}

// Drives the loops of many findings side by side, within one run's limits. Each turn reads one
// finding's facts afresh and judges them, and only that judgement is ever written from.
struct Executor {
  struct Case {
    Entry* entry;
    LoopState state;
    Duration due{0};
    ReadinessCheck readiness;
  };

  // After an error, some entries are left as kPlanned.
  Result<> WorkInRounds(live::Request request) {
    request.whole = true;  // What it has begun on may have left the focus.
    for (int round = 0; round < kMostRounds; ++round) {
      bool any_ended = false;
      for (const auto& [hop, entries] : WorkByHop(run)) {
        RETURN_IF_ERROR(Work(entries));
        any_ended |= std::ranges::any_of(entries, &Entry::ended);
      }
      if (!any_ended) return {};

      Result<verify::Examination> again = live::Examine(reader, request);
      RETURN_IF_ERROR(again);
      examination = std::move(*again);
      for (Entry& entry : run.entries) Reconcile(entry, examination);
      AddEntries(examination, settings.write_ready, run);
    }
    return {};
  }

  Result<> Work(std::span<Entry* const> entries) {
    for (Entry* entry : entries) cases.push_back({entry, {.patience = settings.patience}});
    while (!cases.empty()) {
      Case& one = *std::ranges::min_element(cases, {}, &Case::due);
      RETURN_IF_ERROR(reader.Sleep(one.due - Now()));
      observer.progress("repairing " + one.entry->remedy.finding.object.key.str());
      one.due = Now() + kBetweenLooks;
      if (const Result<> turn = TakeTurn(one); !turn) {
        if (EndsTheRun(turn.error())) return turn;
        one.entry->GiveUp(turn.error().line(), turn.error().next_step);
      }
      std::erase_if(cases, [](const Case& any) { return any.entry->outcome != Outcome::kPlanned; });
    }
    return {};
  }

  Result<> TakeTurn(Case& one) {
    // Thousands may be waiting for their first write, and none is read until it could have it.
    if (one.state.made == 0 && !MayWrite(one)) return {};
    RETURN_IF_ERROR(live::Reread(reader, std::array{one.entry->unit.key}, examination));
    const auto [standing, finding] = JudgeAgain(*one.entry, examination);
    const Remedy remedy = RemedyFor(finding, examination.cluster, settings.write_ready);
    const auto [state, move] =
        Advance(one.state, {Now(), examination.options.grace, standing,
                            remedy.approach == Approach::kBlocked, remedy.steps});
    one.state = state;
    if (move == Move::kBlocked) one.entry->remedy = remedy;
    Conclude(*one.entry, move, state);
    if (move != Move::kWrite || !MayWrite(one)) return {};

    Attempt attempt{remedy.steps[state.made], examination.options.now};
    if (!attempt.step.is_nudge()) {
      Evidence evidence = one.readiness.Ask(reader, attempt.step, examination.cluster);
      RETURN_IF_ERROR(reader.Sleep({}));
      if (evidence.weight == Weight::kRefused) {
        one.entry->GiveUp(
            fmt::format("refused to {}: {}", Describe(attempt.step), Join(evidence.facts, "; ")));
      }
      if (evidence.weight != Weight::kEnough) return {};
      attempt.evidence = std::move(evidence.facts);
    }
    return Send(one, finding, std::move(attempt));
  }

  // Whether the limits allow a write now. If not, the case is put off or closed.
  bool MayWrite(Case& one) const {
    if (run.writes >= settings.max_writes) {
      one.entry->GiveUp("this run has reached its cap of " + Count(settings.max_writes, "write"),
                        "run this again, or raise --max-writes");
      return false;
    }
    if (Now() >= next_write) return true;
    one.due = next_write;
    return false;
  }

  Result<> Send(Case& one, const verify::Finding& finding, Attempt attempt) {
    const Result<Written> written = Write(writer, attempt.step, finding);
    next_write = Now() + settings.write_interval;
    attempt.fate = written ? Fate::kWritten : FateOf(written.error());
    attempt.error = written ? written->event_failure : written.error();
    if (written || attempt.fate == Fate::kUnanswered) ++run.writes;
    observer.on_attempt(attempt);
    for (Case& other : cases) {
      // The Endpoints and the slices of one Service, say, are mended by one write.
      const std::vector<Step>& steps = other.entry->remedy.steps;
      const bool shares_it = written && other.state.made < steps.size() && !other.state.took &&
                             steps[other.state.made].SameWriteAs(attempt.step);
      if (&other != &one && !shares_it) continue;
      other.entry->attempts.push_back(attempt);
      other.state = AfterWrite(other.state, attempt.step, attempt.fate, settings.patience, Now());
      other.due = Now() + kBetweenLooks;
    }
    if (written || attempt.fate == Fate::kConflict) return {};
    return Fail(written.error());
  }

  Duration Now() const { return reader.clock().Since({}); }

  const kube::Client& writer;
  const kube::Client reader;  // It ends with a stop.
  const Settings& settings;
  const Observer& observer;
  verify::Examination& examination;
  Run& run;
  std::vector<Case> cases;
  Duration next_write{0};
};

Error CutShort(const Error& error) {
  if (error.code != ErrorCode::kCancelled) return error;
  return {ErrorCode::kCancelled, "the repair was interrupted", "",
          "run it again to finish; no write is left half done"};
}

}  // namespace

std::string_view Name(Fate fate) {
  constexpr std::array<std::string_view, 4> kNames{"written", "conflict", "refused", "unanswered"};
  return kNames[static_cast<size_t>(fate)];
}

std::string_view Name(Outcome outcome) {
  constexpr std::array<std::string_view, 5> kNames{"planned", "repaired", "resolved",
                                                   "not-repaired", "advice-only"};
  return kNames[static_cast<size_t>(outcome)];
}

void Entry::Close(Outcome how, std::string why, std::string next) {
  outcome = how;
  reason = std::move(why);
  next_step = std::move(next);
  took.reset();
}

bool Run::LeavesNothingWrong() const {
  return !failure && !report.failed() && std::ranges::all_of(entries, &Entry::ended);
}

Run Propose(const verify::Examination& examination, bool write_ready) {
  Run run;
  AddEntries(examination, write_ready, run);
  return run;
}

Run CarryOut(const kube::Client& client, const live::Request& request,
             verify::Examination examination, const Settings& settings, const Observer& observer,
             const std::stop_token& stop) {
  Run run = Propose(examination, settings.write_ready);
  run.applied = true;
  Executor executor{client, client.Cancellable(stop), settings, observer, examination, run};
  if (const Result<> worked = executor.WorkInRounds(request); !worked) {
    run.failure = CutShort(worked.error());
  }
  for (const auto& [hop, entries] : WorkByHop(run)) {
    for (Entry* entry : entries) {
      entry->GiveUp(entry->attempts.empty() ? "the run ended before it was reached"
                                            : "the run ended before it was seen to stay right",
                    "run this again");
    }
  }
  return run;
}

}  // namespace truestatus::repair
