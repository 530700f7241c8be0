#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "kinds/describe.h"
#include "kinds/inaction.h"
#include "kinds/job/job.h"
#include "verify/rules.h"
#include "verify/tally.h"

namespace truestatus::kinds {
namespace {

constexpr std::string_view kJobAdvice =
    "Nudge it once. If that does not help, look in the controller manager's log for a refused "
    "write. Never strip the finalizers or mark the Job finished: results get lost.";

verify::Tallies TallyJob(const JobStatus& said, const JobStatus& actual) {
  return {{"status.active", said.active, actual.active, status::kTotal},
          {"status.ready", said.ready, actual.ready.value_or(0), status::kReady},
          {"status.terminating", said.terminating, actual.terminating.value_or(0),
           status::kTerminating}};
}

// Before 1.28, a failed pod delays the whole sync by the back-off: 10 s, doubling up to 6 minutes.
Seconds BackOffAllowance(const JobRecount& recount, const Inquiry& inquiry) {
  const auto failed =
      std::ranges::count(recount.pods, model::Phase::kFailed,
                         [](const status::Share& share) { return share.pod->phase; });
  if (failed == 0 || inquiry.context().minor.value_or(0) >= 28) return Seconds{0};
  return std::min(Seconds{360}, Seconds{10 << std::min<int64_t>(failed, 6)});
}

model::Stamp LastWriteWithPods(const Job& job, const JobRecount& recount, const Inquiry& inquiry) {
  return std::max(inquiry.LastWrite(job.meta), verify::LastChangeAmong(recount.pods, inquiry));
}

// The condition that says how the Job will end, once its pods have stopped.
const model::Condition* Outcome(const Job& job) {
  for (const char* type : {"FailureTarget", "SuccessCriteriaMet"}) {
    const model::Condition& condition = model::FindCondition(job.conditions, type);
    if (condition.holds()) return &condition;
  }
  return nullptr;
}

void CheckSuspended(const Job& job, Finding& finding, Inquiry& inquiry) {
  const model::Condition& said = model::FindCondition(job.conditions, "Suspended");
  const bool nothing_to_do = job.completions && job.succeeded >= *job.completions;
  if (said.holds() == job.suspend || Outcome(job) != nullptr || job.meta.deleting() ||
      nothing_to_do) {
    return;
  }
  const verify::Field field{"status.conditions[Suspended].status",
                            said.status == model::Truth::kAbsent
                                ? verify::Value()
                                : std::string(model::Name(said.status)),
                            job.suspend ? "True" : "False"};
  inquiry.Compared(field);
  verify::AddField(finding, field);
  finding.evidence.push_back(fmt::format("spec.suspend is {}", job.suspend));
}

// Only a managedFields time says when a later spec was written.
bool IsSpecDated(const Job& job) { return job.meta.spec_written || job.meta.generation == 1; }

// Returns whether the counts hold.
bool CheckJobCounts(const Job& job, const JobRecount& recount, const verify::Headcount& headcount,
                    Inquiry& inquiry) {
  const auto retally = [&](const status::Facts& facts) {
    return TallyJob(job.status, Derived<RecountJob>(job, facts).status);
  };
  verify::Tallies miscounts = verify::FindMiscounts(retally, inquiry);
  const bool undercounts =
      job.succeeded + std::ssize(job.uncounted_succeeded) < recount.least_succeeded;
  if (undercounts)
    miscounts.push_back({"status.succeeded", job.succeeded, recount.least_succeeded});
  Finding finding =
      verify::DescribeMiscounts(rule::kJobStatusWrong, miscounts, recount.pods, inquiry);
  if (undercounts) {
    finding.evidence.push_back(
        fmt::format("{} of its pods have succeeded and been released", recount.least_succeeded));
  }
  CheckSuspended(job, finding, inquiry);
  if (finding.fields.empty()) return true;

  verify::Dating dating =
      verify::DateMiscounts(miscounts, recount.pods, job.meta, headcount, inquiry);
  if (miscounts.empty()) dating.dated = IsSpecDated(job);
  dating.allowance = BackOffAllowance(recount, inquiry);
  finding.advice = kJobAdvice;
  finding.cause = FindRefusedWrite(job, recount, inquiry);
  inquiry.Report(std::move(finding), dating);
  return false;
}

// Returns whether every pod that has ended is counted.
bool CheckUncounted(const Job& job, const JobRecount& recount, Inquiry& inquiry) {
  Finding finding{.rule = rule::kJobPodsUncounted,
                  .summary = "has pods that ended and are still not counted",
                  .blame = {verify::ControllerOf(Job::kKind)},
                  .advice = std::string(kJobAdvice)};
  std::vector<std::string> held;
  model::Stamp oldest;
  // With a back-off for each index, a failed pod keeps its finalizer until its successor is due.
  for (const model::Pod* pod : recount.uncounted) {
    if (job.has_backoff_per_index && pod->phase == model::Phase::kFailed) continue;
    held.push_back(pod->meta.name.str());
    oldest = model::Earliest(oldest, inquiry.LastWrite(pod->meta));
  }
  std::ranges::sort(held);
  for (const std::string& name : held) {
    finding.fields.push_back({fmt::format("pods[{}].counted", name), false, true});
  }
  for (const auto* uids : {&job.uncounted_succeeded, &job.uncounted_failed}) {
    for (const model::Symbol& uid : *uids) {
      finding.fields.push_back({fmt::format("status.uncountedTerminatedPods[{}]", uid.view()),
                                uid.str(), verify::Value()});
    }
  }
  if (finding.fields.empty()) return recount.uncounted.empty();
  finding.evidence = {held.empty()
                          ? "status.uncountedTerminatedPods does not empty"
                          : fmt::format("the tracking finalizer is still on {}", NameSome(held))};
  finding.cause = FindRefusedWrite(job, recount, inquiry);
  inquiry.Report(std::move(finding), {std::max(oldest, inquiry.LastWrite(job.meta)), !held.empty(),
                                      BackOffAllowance(recount, inquiry)});
  return false;
}

// With no `recount`, it goes by the Job's own counts.
void CheckFinishes(const Job& job, const JobRecount* recount, Inquiry& inquiry) {
  const JobStatus& pods = recount != nullptr ? recount->status : job.status;
  const model::Condition* outcome = Outcome(job);
  const bool enough = job.succeeded >= job.completions.value_or(1);
  const bool waits = pods.active > 0 || pods.terminating > 0;
  if (waits || (outcome == nullptr && !enough) || job.meta.deleting()) return;
  const bool fails = outcome != nullptr && outcome->type == "FailureTarget";
  const std::string_view type = fails ? "Failed" : "Complete";
  inquiry.Report(
      {.rule = rule::kJobNotFinished,
       .summary = fmt::format("is not marked {}, but has nothing left to wait for", type),
       .fields = {{fmt::format("status.conditions[{}].status", type), verify::Value(), "True"}},
       .blame = {verify::ControllerOf(Job::kKind)},
       .evidence = {outcome != nullptr
                        ? fmt::format("it has the condition {}", outcome->type.view())
                        : fmt::format("{} succeeded, and it needs {}", job.succeeded,
                                      job.completions.value_or(1)),
                    recount != nullptr ? "none of its pods is running or terminating"
                                       : "it counts no pod as active or terminating"},
       .advice = std::string(kJobAdvice)},
      recount != nullptr ? verify::Dating{LastWriteWithPods(job, *recount, inquiry), true,
                                          BackOffAllowance(*recount, inquiry)}
                         : verify::Dating{inquiry.LastWrite(job.meta)});
}

// With no pods to count, a Job can still contradict itself or its spec.
void CheckAgainstItself(const Job& job, Inquiry& inquiry) {
  Finding finding = verify::DescribeMiscounts(rule::kJobStatusWrong, {}, {}, inquiry);
  finding.advice = kJobAdvice;
  const bool too_many_ready = job.status.ready > job.status.active;
  if (too_many_ready) {
    finding.summary =
        fmt::format("says ready={}, but active={}", *job.status.ready, job.status.active);
    finding.fields = {verify::Tally{"status.ready", job.status.ready, job.status.active}.AsField()};
    finding.evidence = {"only an active pod counts as ready, so one of the two is wrong"};
  }
  CheckSuspended(job, finding, inquiry);
  if (!finding.fields.empty()) {
    inquiry.Report(std::move(finding),
                   {inquiry.LastWrite(job.meta), too_many_ready || IsSpecDated(job)});
  } else if (job.uncounted_succeeded.empty() && job.uncounted_failed.empty()) {
    CheckFinishes(job, nullptr, inquiry);
  }
}

// A Job has no observedGeneration, but the first thing that its controller writes is startTime.
void CheckStarted(const Job& job, const JobRecount& recount, Inquiry& inquiry) {
  const bool untouched = !job.started && job.conditions.empty() && recount.pods.empty() &&
                         job.succeeded == 0 && job.failed == 0;
  // An old controller writes nothing for a Job that wants no pods yet.
  const bool always_starts = inquiry.context().minor.value_or(0) >= 25;
  if (!untouched || !always_starts || job.suspend || job.meta.deleting() || job.completions == 0)
    return;
  inquiry.Report(
      {.rule = verify::rule::kSpecNotObserved,
       .summary = "has not been started by its controller",
       .fields = {{"status.startTime", verify::Value(), FormatTime(job.meta.created.time())}},
       .blame = {verify::ControllerOf(Job::kKind)},
       .evidence = {"it is not suspended, and has neither a status nor a pod"},
       .advice = std::string(verify::kUnobservedAdvice)},
      {inquiry.LastWrite(job.meta)});
}

void CheckRuns(const Job& job, const JobRecount& recount, Inquiry& inquiry) {
  // An index has a back-off of its own, and a terminating pod may have to be gone first.
  if (!job.parallelism || !job.started || job.suspend || Outcome(job) != nullptr ||
      job.has_backoff_per_index || recount.status.terminating > 0 ||
      recount.status.active != job.status.active) {
    return;
  }
  // With no `completions`, the first success ends the making of pods.
  const int64_t left = job.completions     ? int64_t{*job.completions} - job.succeeded
                       : job.succeeded > 0 ? 0
                                           : *job.parallelism;
  const auto wants =
      static_cast<int32_t>(std::clamp<int64_t>(left, 0, std::max(*job.parallelism, 0)));
  if (recount.status.active >= wants) return;
  // The pod that failed may be gone, and a failure that a policy ignores is in no count.
  const Seconds unseen = BackOffAfter(job.has_failure_policy ? INT32_MAX : job.failed);
  CheckPodCount({.owner = job.meta,
                 .pods = recount.pods,
                 .due = std::max(BackOffEnd(job, recount), job.meta.touched.After(unseen))},
                recount.status.active, wants, inquiry);
}

// A finished Job is never synced again, so only a count that it got wrong for good is of interest.
void JudgeFinished(const Job& job, const model::Condition& final, const JobRecount& recount,
                   Inquiry& inquiry) {
  verify::Tallies too_high;
  for (verify::Tally tally : TallyJob(job.status, recount.status)) {
    if (tally.counter == status::kTerminating || !tally.reported) continue;
    inquiry.Compared(tally.AsField());
    // With no pods in the input, it is the final condition that says none is left.
    if (recount.pods.empty() && inquiry.CoverageOf(model::Pod::kKind) != model::Extent::kProven) {
      tally.counter.reset();
    }
    if (tally.reported > tally.actual) too_high.push_back(tally);
  }
  if (too_high.empty()) return;
  Finding finding =
      verify::DescribeMiscounts(rule::kJobFinishedButReady, too_high, recount.pods, inquiry);
  finding.evidence.push_back(
      fmt::format("it is {}, so its pods are done, and its controller will not look at it again",
                  final.type.view()));
  finding.advice =
      "Only the count is wrong, and no nudge helps. Delete the Job when you are done "
      "with it, or ignore this rule.";
  inquiry.Report(std::move(finding), {LastWriteWithPods(job, recount, inquiry)});
}

}  // namespace

void JudgeJob(const Job& job, Inquiry& inquiry) {
  if (!IsManagedByKubernetes(job)) {
    return inquiry.CannotTell(
        {"Job", job.meta.ns.str(), "foreign", "managed by " + job.managed_by.str()});
  }
  const JobRecount& recount = Derived<RecountJob>(job, inquiry.facts());
  if (const model::Condition* final = FinalCondition(job)) {
    return JudgeFinished(job, *final, recount, inquiry);
  }
  const verify::Headcount headcount{model::Pod::kKind, recount.status.active, job.status.active,
                                    std::nullopt, recount.pods.empty()};
  if (!verify::HasChildren(headcount, inquiry)) return CheckAgainstItself(job, inquiry);
  const bool counts_hold = CheckJobCounts(job, recount, headcount, inquiry);
  if (CheckUncounted(job, recount, inquiry) && counts_hold) {
    CheckStarted(job, recount, inquiry);
    CheckFinishes(job, &recount, inquiry);
    CheckRuns(job, recount, inquiry);
  }
}

}  // namespace truestatus::kinds
