#include "repair/executor.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "live/examine.h"
#include "repair/write.h"

namespace truestatus::repair {
namespace {

constexpr Duration kBetweenLooks{500};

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
      return entry.GiveUp("a write cannot help while its cause lasts");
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

}  // namespace

Result<> Executor::Work(std::span<Entry* const> entries, verify::Examination& examination) {
  cases_.clear();
  for (Entry* entry : entries) {
    cases_.push_back({.entry = entry,
                      .subject = SubjectOf(entry->remedy.finding, examination.cluster),
                      .state = {.patience = settings_.patience}});
  }
  while (!cases_.empty()) {
    Case& one = *std::ranges::min_element(cases_, {}, &Case::due);
    RETURN_IF_ERROR(reader_.Sleep(one.due - Now()));
    observer_.progress("repairing " + one.subject.object.key.str());
    one.due = Now() + kBetweenLooks;
    if (const Result<> turn = TakeTurn(one, examination); !turn) {
      if (EndsTheRun(turn.error())) return turn;
      one.entry->GiveUp(turn.error().what + ": " + turn.error().cause, turn.error().next_step);
    }
    std::erase_if(cases_, [](const Case& any) { return any.entry->outcome != Outcome::kPlanned; });
  }
  return {};
}

Result<> Executor::TakeTurn(Case& one, verify::Examination& examination) {
  // Thousands may be waiting for their first write, and none is read until it could have it.
  if (one.state.made == 0 && !MayWrite(one)) return {};
  RETURN_IF_ERROR(live::Reread(reader_, std::array{one.subject.unit.key}, examination));
  const auto [standing, finding] = JudgeAgain(one.subject, examination);
  const Remedy remedy = RemedyFor(finding, examination.cluster, settings_.write_ready);
  const auto [state, move] =
      Advance(one.state, {Now(), examination.options.grace, standing,
                          remedy.approach == Approach::kBlocked, remedy.steps});
  one.state = state;
  if (move == Move::kBlocked) one.entry->remedy = remedy;
  Conclude(*one.entry, move, state);
  if (move != Move::kWrite || !MayWrite(one)) return {};

  Attempt attempt{remedy.steps[state.made], examination.options.now};
  if (!attempt.step.is_nudge()) {
    Evidence evidence = one.readiness.Ask(reader_, attempt.step, examination.cluster);
    RETURN_IF_ERROR(reader_.Sleep({}));
    if (evidence.weight == Weight::kRefused) {
      one.entry->GiveUp(
          fmt::format("refused to {}: {}", Describe(attempt.step), Join(evidence.facts, "; ")));
    }
    if (evidence.weight != Weight::kEnough) return {};
    attempt.evidence = std::move(evidence.facts);
  }
  return Send(one, finding, std::move(attempt));
}

bool Executor::MayWrite(Case& one) const {
  if (writes_ >= settings_.max_writes) {
    one.entry->GiveUp("this run has reached its cap of " + Count(settings_.max_writes, "write"),
                      "run this again, or raise --max-writes");
    return false;
  }
  if (Now() >= next_write_) return true;
  one.due = next_write_;
  return false;
}

Result<> Executor::Send(Case& one, const verify::Finding& finding, Attempt attempt) {
  const Result<Written> written = Write(writer_, attempt.step, finding);
  next_write_ = Now() + settings_.write_interval;
  attempt.fate = written ? Fate::kWritten : FateOf(written.error());
  attempt.error = written ? written->event_failure : written.error();
  if (written || attempt.fate == Fate::kUnanswered) ++writes_;
  observer_.on_attempt(attempt);
  for (Case& other : cases_) {
    // The Endpoints and the slices of one Service, say, are mended by one write.
    const std::vector<Step>& steps = other.entry->remedy.steps;
    const bool shares_it = written && other.state.made < steps.size() && !other.state.took &&
                           steps[other.state.made].SameWriteAs(attempt.step);
    if (&other != &one && !shares_it) continue;
    other.entry->attempts.push_back(attempt);
    other.state = AfterWrite(other.state, attempt.step, attempt.fate, settings_.patience, Now());
    other.due = Now() + kBetweenLooks;
  }
  if (written || attempt.fate == Fate::kConflict) return {};
  return Fail(written.error());
}

}  // namespace truestatus::repair
