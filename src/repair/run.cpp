#include "repair/run.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "repair/executor.h"
#include "repair/subject.h"
#include "verify/chain.h"

namespace truestatus::repair {
namespace {

// Putting one hop right can show that the next is wrong, and the chain is no longer than this.
constexpr int kMostRounds = 3;

// Adds an entry for each wrong finding that has none.
void AddEntries(const verify::Examination& examination, bool write_ready, Run& run) {
  std::set<std::tuple<model::ObjectKey, std::string_view, std::string_view>> known;
  const auto is_new = [&](const verify::Finding& finding) {
    return known.emplace(finding.object.key, finding.object.uid.view(), finding.rule).second;
  };
  for (const Entry& entry : run.entries) is_new(entry.remedy.finding);
  for (Remedy& remedy : Plan(examination.report.findings, examination.cluster, write_ready)) {
    if (is_new(remedy.finding)) run.entries.push_back({std::move(remedy)});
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
      entry.GiveUp("a write cannot help while its cause lasts");
    } else {
      entry.Close(Outcome::kAdviceOnly, "a nudge cannot help");
    }
  }
  return hops;
}

// Brings the outcomes into line with a new look at everything.
void Reconcile(std::span<const Subject> subjects, verify::Examination& examination, Run& run) {
  for (size_t i = 0; i < subjects.size(); ++i) {
    Entry& entry = run.entries[i];
    const Standing state = JudgeAgain(subjects[i], examination).first;
    if (entry.ended() && state == Standing::kWrong) {
      entry.GiveUp("it came right, and then went wrong again");
    } else if (!entry.ended() && state <= Standing::kGone) {
      entry.Close(Outcome::kResolved, "it was no longer wrong at the last look");
    }
  }
}

Result<> WorkInRounds(const kube::Client& reader, const live::Request& request, bool write_ready,
                      verify::Examination examination, Executor& executor, Run& run) {
  std::vector<Subject> subjects;
  for (int round = 0; round < kMostRounds; ++round) {
    for (const Entry& entry : std::span(run.entries).subspan(subjects.size())) {
      subjects.push_back(SubjectOf(entry.remedy.finding, examination.cluster));
    }
    bool any_ended = false;
    for (const auto& [hop, entries] : WorkByHop(run)) {
      RETURN_IF_ERROR(executor.Work(entries, examination));
      any_ended |= std::ranges::any_of(entries, &Entry::ended);
    }
    if (!any_ended) return {};

    Result<verify::Examination> again = live::Examine(reader, request);
    RETURN_IF_ERROR(again);
    examination = std::move(*again);
    Reconcile(subjects, examination, run);
    AddEntries(examination, write_ready, run);
  }
  return {};
}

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
  Executor executor(client, settings, observer, stop);
  const Result<> worked = WorkInRounds(client.Cancellable(stop), request, settings.write_ready,
                                       std::move(examination), executor, run);
  if (!worked) run.failure = CutShort(worked.error());
  run.writes = executor.writes();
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
