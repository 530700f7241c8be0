#include "kinds/cron_job/cron_job.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "explain/warnings.h"
#include "kinds/describe.h"
#include "kinds/job/job.h"
#include "verify/tally.h"

namespace truestatus::kinds {
namespace {

void ReadCronJob(const Value& object, CronJob& cron) {
  const Value spec = object["spec"];
  const Value status = object["status"];
  cron.schedule = spec["schedule"].Name();
  cron.time_zone = spec["timeZone"].Name();
  if (const std::optional<int64_t> deadline = spec["startingDeadlineSeconds"].Whole()) {
    cron.starting_deadline = Seconds{std::clamp<int64_t>(*deadline, 0, INT32_MAX)};
  }
  cron.suspend = spec["suspend"].Flag();
  cron.forbids_overlap = spec["concurrencyPolicy"].Text() == "Forbid";
  cron.replaces = spec["concurrencyPolicy"].Text() == "Replace";
  cron.beta = object["apiVersion"].Text() == "batch/v1beta1";
  cron.active = status["active"].Map(decode::ReadReference);
  cron.last_successful = status["lastSuccessfulTime"].When();
  cron.last_scheduled = status["lastScheduleTime"].When();
  decode::Touch(cron.meta, std::max(cron.last_successful, cron.last_scheduled));
}

// An entry of status.active that should not be there.
struct DeadEntry {
  model::Symbol name;
  const Job* finished = nullptr;  // Null if it is gone.
  const Job* namesake = nullptr;  // Another Job that has its name now.
};

// A Job that runs need not be listed: one made by `kubectl create job --from` never is.
struct CronJobRecount {
  std::vector<DeadEntry> dead;
  const Job* last_success = nullptr;
};

CronJobRecount RecountCronJob(const CronJob& cron, const status::Facts& facts) {
  CronJobRecount recount;
  for (const model::Reference& entry : cron.active) {
    const Job* job = facts.cluster.Find<Job>(cron.meta.ns, entry.name);
    if (job == nullptr) {
      if (facts.Lists(Job::kKind, cron.meta.ns)) recount.dead.push_back({entry.name});
    } else if (job->meta.uid != entry.uid && !job->meta.uid.empty() &&
               !model::IsRedacted(entry.uid.view())) {
      recount.dead.push_back({.name = entry.name, .namesake = job});
    } else if (FinalCondition(*job) != nullptr) {
      recount.dead.push_back({entry.name, job});
    }
  }
  for (const Job* job : facts.cluster.OwnedBy<Job>(cron.meta)) {
    if (!job->completed || !model::FindCondition(job->conditions, "Complete").holds()) continue;
    if (recount.last_success == nullptr || job->completed > recount.last_success->completed) {
      recount.last_success = job;
    }
  }
  return recount;
}

// What one field that is wrong adds to the finding.
struct CronJobFault {
  verify::Field field;
  std::string summary;
  std::string evidence;
  verify::Dating dating;
};

CronJobFault FaultOf(const DeadEntry& entry, const CronJob& cron, const Inquiry& inquiry) {
  const std::string job = "job/" + entry.name.str();
  CronJobFault fault{{fmt::format("status.active[{}]", entry.name.view()), "present", {}},
                     fmt::format("lists {} as active, but it {}", job,
                                 entry.finished != nullptr ? "has finished" : "is gone")};
  if (entry.finished != nullptr) {
    const model::Condition& end = *FinalCondition(*entry.finished);
    fault.evidence = fmt::format("{} has the condition {}", job, end.type.view());
    fault.dating = {inquiry.LastWrite(entry.finished->meta)};
  } else if (entry.namesake != nullptr) {
    fault.evidence = fmt::format("{} has another UID than the one that it lists", job);
    fault.dating = {std::max(inquiry.LastWrite(cron.meta), entry.namesake->meta.created)};
  } else {
    fault.evidence = "there is no " + job;
    fault.dating = {inquiry.LastWrite(cron.meta), false};  // A deletion leaves no date.
  }
  return fault;
}

std::vector<CronJobFault> FindFaults(const CronJob& cron, Inquiry& inquiry) {
  const CronJobRecount& recount = Derived<RecountCronJob>(cron, inquiry.facts());
  std::vector<CronJobFault> faults;
  for (const DeadEntry& entry : recount.dead) faults.push_back(FaultOf(entry, cron, inquiry));
  const Job* success = recount.last_success;
  const bool reported =
      cron.last_successful || (!cron.beta && inquiry.context().minor.value_or(21) >= 21);
  // A later time is right too: its Job may have been cleared away.
  if (success == nullptr || !reported || success->completed <= cron.last_successful) return faults;
  const verify::Value said =
      cron.last_successful ? FormatTime(cron.last_successful.time()) : verify::Value();
  const std::string completed = FormatTime(success->completed.time());
  faults.push_back({{"status.lastSuccessfulTime", said, completed},
                    "has not noted its last success",
                    fmt::format("{} completed at {}", model::KeyOf(*success).str(), completed),
                    {inquiry.LastWrite(success->meta)}});
  return faults;
}

void JudgeCronJob(const CronJob& cron, Inquiry& inquiry) {
  if (!inquiry.facts().Lists(Job::kKind, cron.meta.ns))
    return inquiry.CannotTellWithout(Job::kKind);
  const std::vector<CronJobFault> faults = FindFaults(cron, inquiry);
  if (faults.empty()) return CheckOverdue(cron, inquiry);
  Finding finding{
      .rule = rule::kCronJobStatusWrong,
      .summary = faults.front().summary,
      .blame = {verify::ControllerOf(CronJob::kKind)},
      .advice =
          "Any write to it, such as an annotation, has its controller look again. That may "
          "start an overdue Job, or under Replace delete a running one, so `truestatus repair` "
          "leaves it to you. An entry that stays must be taken out of its status by hand."};
  for (const CronJobFault& fault : faults) {
    inquiry.Compared(fault.field);
    finding.fields.push_back(fault.field);
    finding.evidence.push_back(fault.evidence);
  }
  if (cron.forbids_overlap && !Derived<RecountCronJob>(cron, inquiry.facts()).dead.empty()) {
    finding.evidence.emplace_back(
        "its concurrencyPolicy is Forbid, so it skips every run meanwhile");
  }
  const auto surest = std::ranges::min_element(faults, {}, [](const CronJobFault& fault) {
    return std::pair(!fault.dating.dated, fault.dating.since);
  });
  inquiry.Report(std::move(finding), surest->dating);
}

constexpr Seconds kUsualDelay{5};

std::string ActiveText(size_t jobs) { return fmt::format("{} active", jobs); }

// Shows the Jobs that run or are listed, and the newest. Earlier ones become one line.
TreeNode ExplainCronJob(TreeBuilder& builder, const CronJob& cron) {
  TreeNode branch = builder.Start(model::KeyOf(cron));
  branch.remark = cron.schedule.str();
  if (!cron.time_zone.empty()) branch.remark += " in " + cron.time_zone.str();
  branch.reported = ActiveText(cron.active.size());
  const model::Stamp slot = Derived<FindNextRun>(cron, builder.facts()).slot;
  if (cron.suspend) {
    branch.notes.emplace_back("it is suspended");
  } else if (slot && slot.After(kUsualDelay) < builder.facts().now) {
    const std::string refusal =
        explain::LatestWarning(builder.cluster(), cron.meta, {"FailedCreate"}, "", slot);
    branch.notes.push_back(fmt::format("a run was due by {}{}", FormatTime(slot.time()),
                                       cron.forbids_overlap && !cron.active.empty()
                                           ? ", and Forbid has it wait for the active one"
                                       : refusal.empty() ? ""
                                                         : ": " + refusal));
  }
  const auto owned = builder.cluster().OwnedBy<Job>(cron.meta);
  std::vector<const Job*> jobs(owned.begin(), owned.end());
  std::ranges::sort(jobs, std::greater(), [](const Job* job) {
    return std::pair(job->meta.created, job->meta.name.view());
  });
  std::vector<explain::Member> earlier;
  for (const Job* job : jobs) {
    TreeNode run = explain::BuildTree(builder, model::KeyOf(*job));
    const bool listed =
        std::ranges::count(cron.active, job->meta.name, &model::Reference::name) > 0;
    if (builder.folds() && job != jobs.front() && !listed && FinalCondition(*job) != nullptr &&
        run.verdict() <= verify::Verdict::kUnknown) {
      earlier.push_back({model::KeyOf(*job)});
    } else {
      branch.children.push_back(std::move(run));
    }
  }
  explain::AddFold(branch, std::move(earlier), "earlier Job");
  const size_t dead = Derived<RecountCronJob>(cron, builder.facts()).dead.size();
  TreeBuilder::Settle(branch, ActiveText(cron.active.size() - dead));
  return branch;
}

// They need not be its own, nor exist.
std::vector<model::ObjectKey> ListedJobs(const model::Cluster& cluster,
                                         const model::ObjectKey& key) {
  std::vector<model::ObjectKey> jobs;
  if (const auto* cron = cluster.Find<CronJob>(key.ns, key.name)) {
    for (const model::Reference& entry : cron->active)
      jobs.push_back({Job::kKind, key.ns, entry.name});
  }
  return jobs;
}

std::vector<model::ObjectKey> CronJobsListing(const model::Cluster& cluster,
                                              const model::ObjectKey& job) {
  std::vector<model::ObjectKey> listing;
  for (const CronJob* cron : cluster.In<CronJob>(job.ns)) {
    if (std::ranges::count(cron->active, job.name, &model::Reference::name) > 0) {
      listing.push_back(model::KeyOf(*cron));
    }
  }
  return listing;
}

std::string EffectOnCronJob(const CronJob& cron, const model::ObjectKey& wrong,
                            const model::Cluster& /*cluster*/) {
  const bool listed = wrong.kind == Job::kKind &&
                      std::ranges::count(cron.active, wrong.name, &model::Reference::name) > 0;
  return listed && cron.forbids_overlap ? "skips its runs until that one has finished" : "";
}

}  // namespace

model::Descriptor DescribeCronJob() {
  return Describe<CronJob>(
      {.read = ReadCronJob,
       .captured = R"({
  "spec": {
    "schedule": 1, "timeZone": 1, "startingDeadlineSeconds": 1, "suspend": 1,
    "concurrencyPolicy": 1},
  "status": {"active": "target", "lastScheduleTime": 1, "lastSuccessfulTime": 1}})",
       .shape = Shape{.parts = Shape::Parts::kSpecAndStatusThatStartsEmpty,
                      .last_field = "status.lastSuccessfulTime",
                      .marks = {"spec.jobTemplate"},
                      .also = "spec.schedule"}},
      {.edges = Edges{{Relation::kOwns, Job::kKind},
                      {.relation = Relation::kOwnLookup,
                       .to = Job::kKind,
                       .role = Role::kFact,
                       .down = ListedJobs,
                       .up = CronJobsListing},
                      InItsNamespace()},
       .rules = Rules{{rule::kCronJobStatusWrong,
                       "A CronJob lists a Job that has ended, or misses a success", kNoNudgeHelps},
                      {rule::kCronJobRunOverdue, "A CronJob has not started a run that is due",
                       kNoNudgeHelps}},
       .judge = JudgeCronJob,
       .explain = ExplainCronJob,
       .standing = kOnceItExists,
       .nudges = NoNudges,
       .effect = EffectOnCronJob});
}

}  // namespace truestatus::kinds
