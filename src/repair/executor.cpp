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
constexpr int kMostConflicts = 5;
// A kubelet compares its pods with the API every 10 s, so it may take that long to act or object.
constexpr Seconds kKubeletReconcile{11};

std::string InSeconds(Duration time) { return FormatAge(std::chrono::ceil<Seconds>(time)); }

Attempt::Fate FateOf(const Error& error) {
  switch (error.code) {
    case ErrorCode::kConflict:
    case ErrorCode::kNotFound:
      return Attempt::Fate::kConflict;
    case ErrorCode::kUnreachable:
    case ErrorCode::kServer:
      return Attempt::Fate::kUnanswered;
    default:
      return Attempt::Fate::kRefused;
  }
}

// Any other failure concerns one object, and the rest go on.
bool EndsTheRun(const Error& error) {
  return error.code == ErrorCode::kUnreachable || error.code == ErrorCode::kUnauthorized ||
         error.code == ErrorCode::kCancelled;
}

}  // namespace

void Executor::Task::Close(Outcome outcome, std::string reason, std::string next_step) const {
  entry->outcome = outcome;
  entry->reason = std::move(reason);
  entry->next_step = std::move(next_step);
  if (outcome != Outcome::kRepaired) entry->took.reset();
}

Executor::Executor(const kube::Client& client, const Settings& settings, const Observer& observer,
                   std::stop_token stop)
    : writer_(client),
      reader_(client.Cancellable(stop)),
      settings_(settings),
      observer_(observer),
      stop_(std::move(stop)) {}

Result<> Executor::Work(std::span<Entry* const> entries, verify::Examination& examination) {
  tasks_.clear();
  for (Entry* entry : entries) {
    tasks_.push_back({entry, SubjectOf(entry->remedy.finding, examination.cluster)});
  }
  while (!tasks_.empty()) {
    Task& task = *std::ranges::min_element(tasks_, {}, &Task::due);
    const auto until_due = std::chrono::ceil<Duration>(task.due - Clock::now());
    if (!kube::SleepFor(std::max(until_due, Duration::zero()), stop_)) {
      return Fail({.code = ErrorCode::kCancelled});
    }
    observer_.progress("repairing " + task.subject.object.key.str());
    task.due = Clock::now() + kBetweenLooks;
    if (const Result<> turn = TakeTurn(task, examination); !turn) {
      if (EndsTheRun(turn.error())) return turn;
      task.Close(Outcome::kNotRepaired, turn.error().what + ": " + turn.error().cause,
                 turn.error().next_step);
    }
    std::erase_if(tasks_, [](const Task& other) { return !other.open(); });
  }
  return {};
}

Result<> Executor::TakeTurn(Task& task, verify::Examination& examination) {
  // Thousands may be waiting for their first write, and none is read until it could have it.
  if (!task.written_at && !MayWrite(task)) return {};
  RETURN_IF_ERROR(live::Reread(reader_, std::array{task.subject.unit.key}, examination));
  const Standing standing = StandingOf(task.subject, examination);
  switch (standing.state) {
    case Standing::State::kGone:
      task.Close(Outcome::kResolved, "it was deleted or replaced meanwhile");
      return {};
    case Standing::State::kUnknown:
      task.Close(Outcome::kNotRepaired, "the facts to judge it by can no longer be read");
      return {};
    case Standing::State::kRight:
      FollowRight(task);
      return {};
    default:
      break;
  }
  if (std::exchange(task.right_since, std::nullopt)) task.relapsed = true;
  if (Clock::now() < task.patient_until) return {};
  if (standing.state == Standing::State::kInDoubt) {
    FollowUnsteady(task, examination.options.grace);
  } else if (task.relapsed) {
    task.Close(Outcome::kNotRepaired, "it came right after the write, and then went wrong again");
  } else {
    return Climb(task, standing.finding, examination);
  }
  return {};
}

void Executor::FollowRight(Task& task) const {
  if (!task.written_at) return task.Close(Outcome::kResolved, "it came right with no write to it");
  const Clock::time_point now = Clock::now();
  if (!task.right_since) task.right_since = now;
  if (!task.entry->took) task.entry->took = std::chrono::ceil<Duration>(now - *task.written_at);
  if (now - *task.right_since >= HoldFor(task)) {
    task.Close(Outcome::kRepaired, "it stayed right for " + InSeconds(HoldFor(task)));
  }
}

// Only `wrong` is written to, so a disagreement that has changed must outlast the grace anew.
void Executor::FollowUnsteady(Task& task, Seconds grace) const {
  if (!task.unsteady_since) task.unsteady_since = Clock::now();
  if (Clock::now() - *task.unsteady_since <= grace + settings_.wait) return;
  task.Close(Outcome::kNotRepaired, "it keeps changing, and is neither right nor wrong for long",
             "run this again once it has settled");
}

Result<> Executor::Climb(Task& task, const verify::Finding& finding,
                         const verify::Examination& examination) {
  const Remedy remedy = RemedyFor(finding, examination.cluster, settings_.write_ready);
  if (remedy.approach == Approach::kBlocked) {
    task.entry->remedy = remedy;
    task.Close(Outcome::kNotRepaired, "a write cannot help while its cause lasts");
    return {};
  }
  if (task.rung >= remedy.steps.size()) {
    task.Close(task.written_at ? Outcome::kNotRepaired : Outcome::kAdviceOnly,
               task.written_at ? "it is still wrong after every step" : "no write can help it now");
    return {};
  }
  if (!MayWrite(task)) return {};
  Attempt attempt{remedy.steps[task.rung], examination.options.now};
  if (!attempt.step.is_nudge()) {
    Evidence evidence = task.inquiry.Ask(reader_, attempt.step, examination.cluster);
    if (stop_.stop_requested()) return Fail({.code = ErrorCode::kCancelled});
    if (evidence.weight == Weight::kRefused) {
      task.Close(Outcome::kNotRepaired, fmt::format("refused to {}: {}", Describe(attempt.step),
                                                    Join(evidence.facts, "; ")));
    }
    if (evidence.weight != Weight::kEnough) return {};
    attempt.evidence = std::move(evidence.facts);
  }
  return Send(task, finding, std::move(attempt));
}

bool Executor::MayWrite(Task& task) const {
  if (writes_ >= settings_.max_writes) {
    task.Close(
        Outcome::kNotRepaired,
        fmt::format("this run has reached its cap of {}", Count(settings_.max_writes, "write")),
        "run this again, or raise --max-writes");
    return false;
  }
  if (Clock::now() >= next_write_) return true;
  task.due = next_write_;
  return false;
}

Result<> Executor::Send(Task& task, const verify::Finding& finding, Attempt attempt) {
  const Result<Written> written = Write(writer_, attempt.step, finding);
  next_write_ = Clock::now() + settings_.write_interval;
  attempt.fate = written ? Attempt::Fate::kWritten : FateOf(written.error());
  attempt.error = written ? written->event_failure : written.error();
  if (written || attempt.fate == Attempt::Fate::kUnanswered) ++writes_;
  observer_.on_attempt(attempt);

  if (written) {
    // The Endpoints and the slices of one Service, say, are mended by one write.
    for (Task& other : tasks_) {
      const std::vector<Step>& steps = other.entry->remedy.steps;
      const bool wants_it = other.rung < steps.size() && !other.right_since &&
                            steps[other.rung].SameWriteAs(attempt.step);
      if (&other == &task || wants_it) Await(other, attempt);
    }
    return {};
  }
  task.entry->attempts.push_back(attempt);
  if (attempt.fate != Attempt::Fate::kConflict) return Fail(written.error());
  if (++task.conflicts >= kMostConflicts) {
    task.Close(Outcome::kNotRepaired, "it changed again between every judgement and its write",
               "find what keeps writing to it");
  }
  return {};
}

void Executor::Await(Task& task, const Attempt& attempt) const {
  const Clock::time_point now = Clock::now();
  const bool for_kubelet =
      attempt.step.is_nudge() && attempt.step.object.key.kind == model::Pod::kKind;
  task.entry->attempts.push_back(attempt);
  ++task.rung;
  task.written_at = now;
  task.patient_until =
      now + (for_kubelet ? std::max<Duration>(settings_.wait, kKubeletReconcile) : settings_.wait);
  task.unsteady_since.reset();
  task.due = now + kBetweenLooks;
}

Duration Executor::HoldFor(const Task& task) const {
  if (task.entry->attempts.back().step.is_nudge()) return settings_.hold;
  return std::max<Duration>(settings_.hold, kKubeletReconcile);
}

}  // namespace truestatus::repair
