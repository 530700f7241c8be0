#include "kinds/job/job.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "kinds/describe.h"

namespace truestatus::kinds {
namespace {

void ReadJob(const Value& object, Job& job) {
  const Value spec = object["spec"];
  job.selector = decode::ReadSelector(spec["selector"]);
  job.completions = spec["completions"].OptionalCount();
  job.parallelism = spec["parallelism"].OptionalCount();
  job.has_failure_policy = static_cast<bool>(spec["podFailurePolicy"]);
  job.suspend = spec["suspend"].Flag();
  job.indexed = spec["completionMode"].Text() == "Indexed";
  job.has_backoff_per_index = static_cast<bool>(spec["backoffLimitPerIndex"]);
  job.managed_by = spec["managedBy"].Name();

  const Value status = object["status"];
  job.status = {status["active"].Count(), status["ready"].OptionalCount(),
                status["terminating"].OptionalCount()};
  job.succeeded = status["succeeded"].Count();
  job.failed = status["failed"].Count();
  const Value uncounted = status["uncountedTerminatedPods"];
  const auto uid = [](const Value& value) { return value.Name(); };
  job.uncounted_succeeded = uncounted["succeeded"].Map(uid);
  job.uncounted_failed = uncounted["failed"].Map(uid);
  job.started = status["startTime"].When();
  job.completed = status["completionTime"].When();
  job.conditions = decode::ReadConditions(status["conditions"], job.meta);
  decode::Touch(job.meta, std::max(job.started, job.completed));
}

std::string Glance(const JobStatus& status) {
  std::string text = fmt::format("{} active", status.active);
  if (status.ready.value_or(status.active) != status.active) {
    text += fmt::format(", {} ready", *status.ready);
  }
  return text;
}

TreeNode ExplainJob(TreeBuilder& builder, const Job& job) {
  TreeNode branch = builder.Start(model::KeyOf(job));
  const JobRecount& recount = Derived<RecountJob>(job, builder.facts());
  branch.reported = Glance(job.status);
  branch.remark = job.completions ? fmt::format("{}/{} succeeded", job.succeeded, *job.completions)
                                  : fmt::format("{} succeeded", job.succeeded);
  if (job.failed > 0) branch.remark += fmt::format(", {} failed", job.failed);
  const model::Condition* final_condition = FinalCondition(job);
  for (const model::Condition& condition : job.conditions) {
    if (!condition.holds() || (final_condition != nullptr && final_condition != &condition))
      continue;
    branch.notes.push_back(condition.message.empty() ? condition.type.str()
                                                     : fmt::format("{}: {}", condition.type.view(),
                                                                   condition.message.view()));
  }
  if (!IsManagedByKubernetes(job)) {
    branch.notes.push_back(fmt::format("it is managed by {}", job.managed_by.view()));
  } else if (branch.notes.empty() && job.status.active == 0 && recount.status.active == 0) {
    // Back-off or a parallelism of 0 also leave a Job without pods, so only a refusal is news.
    explain::Reason reason = explain::WhyNotCreated(job.meta, {}, builder.facts());
    if (reason.why != explain::Why::kNotCreated) {
      branch.children.push_back(
          {.part = explain::Part::kMissing, .label = "its next pod", .reason = std::move(reason)});
    }
  }
  explain::AddPods(builder, branch, recount.pods);
  TreeBuilder::Settle(branch, Glance(recount.status));
  return branch;
}

std::string EffectOnJob(const Job& job, const model::ObjectKey& /*wrong*/,
                        const model::Cluster& /*cluster*/) {
  return job.status.ready ? fmt::format("counts {} ready", *job.status.ready) : "";
}

// The cause is in the pod that failed last, if that is still there.
Standing StandingOfFailedJob(const model::Condition& failure, const JobRecount& recount) {
  const model::Pod* last = nullptr;
  for (const status::Share& share : recount.pods) {
    if (share.pod->phase != model::Phase::kFailed) continue;
    if (last == nullptr || last->status_changed < share.pod->status_changed) last = share.pod;
  }
  Standing standing{State::kFailed, "failed", "it has failed", failure.message.str(), false};
  if (failure.reason == "DeadlineExceeded") {
    standing.code = "deadline-exceeded";
  } else if (last != nullptr) {
    standing = StandingOfFailedPod(*last);
  }
  standing.final = failure.type == "Failed";
  return standing;
}

Standing StandingOfJob(TreeBuilder& builder, const Job& job) {
  const JobRecount& recount = Derived<RecountJob>(job, builder.facts());
  const model::Condition* end = FinalCondition(job);
  if (end != nullptr && end->type == "Complete") {
    return {.code = "complete",
            .summary = "it is complete",
            .verified = recount.least_succeeded > 0,
            .final = true};
  }
  const model::Condition& failure =
      end != nullptr ? *end : model::FindCondition(job.conditions, "FailureTarget");
  if (failure.holds()) return StandingOfFailedJob(failure, recount);
  if (job.suspend) return {State::kWaiting, "suspended", "it is suspended"};

  // How often a container may crash is for its backoffLimit to say, and a pod need never be ready.
  std::vector<Hold> holds = FindHolds(builder, model::KeyOf(job));
  std::erase_if(holds, [](const Hold& hold) {
    return hold.reason.why == explain::Why::kCompleted ||
           hold.reason.why == explain::Why::kFailingProbe;
  });
  for (Hold& hold : holds) hold.reason.hopeless &= hold.reason.why != explain::Why::kCrashLoop;
  Standing standing = HeldBy(builder, holds,
                             fmt::format("{} active, {}/{} succeeded", job.status.active,
                                         job.succeeded, job.completions.value_or(1)));
  standing.verified = builder.facts().Lists(model::Pod::kKind, job.meta.ns);
  return standing;
}

}  // namespace

model::Descriptor DescribeJob() {
  return Describe<Job>(
      {.read = ReadJob,
       .captured = R"({
  "spec": {
    "selector": 1, "completions": 1, "suspend": 1, "completionMode": 1, "backoffLimitPerIndex": 1,
    "managedBy": 1, "parallelism": 1, "podFailurePolicy": {}},
  "status": {
    "active": 1, "ready": 1, "terminating": 1, "succeeded": 1, "failed": 1, "startTime": 1,
    "completionTime": 1, "uncountedTerminatedPods": 1, "conditions": "conditions"}})",
       .shape = Shape{.parts = Shape::Parts::kSpecAndStatusThatStartsEmpty,
                      .last_field = "status.uncountedTerminatedPods",
                      .marks = {"spec.parallelism", "spec.backoffLimit"},
                      .also = kTemplatesContainers,
                      .rank = 3}},
      {.edges = Edges{{Relation::kOwns, model::Pod::kKind}, InItsNamespace()},
       .rules =
           Rules{{rule::kJobStatusWrong,
                  "A Job miscounts its pods, or is wrong about being suspended"},
                 {rule::kJobPodsUncounted, "A Job never finishes counting pods that have ended"},
                 {rule::kJobNotFinished,
                  "A Job with nothing left to wait for is not marked finished"},
                 {rule::kJobFinishedButReady, "A finished Job still counts active or ready pods",
                  kNoNudgeHelps}},
       .judge = JudgeJob,
       .explain = ExplainJob,
       .standing = StandingOfJob,
       .nudges = AnnotateItself,
       .effect = EffectOnJob,
       .can_contradict_itself = true});
}

}  // namespace truestatus::kinds
