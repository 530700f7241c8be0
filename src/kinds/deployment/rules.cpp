#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "kinds/deployment/deployment.h"
#include "kinds/describe.h"
#include "verify/causes.h"
#include "verify/tally.h"

namespace truestatus::kinds {
namespace {

constexpr std::string_view kDeploymentAdvice =
    "Any annotation on one of its ReplicaSets (a nudge, as `truestatus repair` makes) has the "
    "controllers count again. No pod needs to restart.";

verify::Tallies TallyPodCounts(const DeploymentStatus& said, const DeploymentStatus& actual) {
  return {{"status.replicas", said.replicas, actual.replicas, status::kTotal},
          {"status.readyReplicas", said.ready, actual.ready, status::kReady},
          {"status.availableReplicas", said.available, actual.available, status::kAvailable}};
}

verify::Tallies TallyDeployment(const Deployment& deployment, const DeploymentRecount& recount,
                                bool observed) {
  const DeploymentStatus& said = deployment.status;
  const DeploymentStatus& actual = recount.status;
  verify::Tallies tallies = TallyPodCounts(said, actual);
  tallies.push_back({"status.unavailableReplicas", said.unavailable, actual.unavailable});
  tallies.push_back({"status.terminatingReplicas", said.terminating,
                     actual.terminating.value_or(said.terminating.value_or(0)),
                     status::kTerminating});
  if (!observed) return tallies;
  tallies.push_back({"status.updatedReplicas", said.updated, actual.updated, status::kUpdated});
  tallies.push_back(verify::ConditionTally("status.conditions[Available].status",
                                           model::FindCondition(deployment.conditions, "Available"),
                                           recount.minimum_available()));
  return tallies;
}

std::string SumsEvidence(const DeploymentRecount& recount) {
  std::vector<std::string> sets;
  for (const ReplicaSet* set : recount.replica_sets) {
    if (set->replicas == 0 && set->status.replicas == 0) continue;
    sets.push_back(fmt::format("{} has {}, {} ready and {} available", model::KeyOf(*set).str(),
                               Count(set->status.replicas, "pod"), set->status.ready,
                               set->status.available));
  }
  return sets.empty() ? "none of its ReplicaSets has a pod" : Join(sets, "; ");
}

model::Stamp LastWriteOfAll(const Deployment& deployment, const DeploymentRecount& recount,
                            const Inquiry& inquiry) {
  model::Stamp written = inquiry.LastWrite(deployment.meta);
  for (const ReplicaSet* set : recount.replica_sets) {
    written = std::max(written, inquiry.LastWrite(set->meta));
  }
  return written;
}

// A ReplicaSet's counts carry no date, so the pods below them are the witnesses.
verify::Dating DateByPods(const Deployment& deployment, const DeploymentRecount& recount,
                          const verify::Tallies& miscounts, const verify::Headcount& headcount,
                          const Inquiry& inquiry) {
  const DeploymentRecount& from_pods =
      Derived<RecountDeployment>(deployment, inquiry.facts(status::View::kCorrected));
  verify::Dating dating =
      verify::DateMiscounts(miscounts, from_pods.pods, deployment.meta, headcount, inquiry);
  dating.since = std::max(dating.since, LastWriteOfAll(deployment, recount, inquiry));
  const bool sets_are_dated = std::ranges::all_of(recount.replica_sets, [](const ReplicaSet* set) {
    return static_cast<bool>(set->meta.spec_written);
  });
  dating.dated =
      dating.dated && (sets_are_dated || from_pods.status.replicas == recount.status.replicas);
  return dating;
}

// Progressing depends on history. One look can tell only "complete" and "deadline long past".
void CheckProgressing(const Deployment& deployment, const DeploymentRecount& recount,
                      Finding& finding, verify::Dating& dating, Inquiry& inquiry) {
  const model::Condition& said = model::FindCondition(deployment.conditions, "Progressing");
  const model::Stamp deadline = ProgressDeadline(deployment);
  inquiry.WakeAt(deadline);
  const bool late = !recount.complete && deadline && deadline <= inquiry.now();
  if (said.status == model::Truth::kAbsent || !deployment.progress_deadline ||
      !(late || recount.complete)) {
    return;
  }
  const std::array<verify::Field, 2> fields{
      {{"status.conditions[Progressing].status", std::string(model::Name(said.status)),
        late ? "False" : "True"},
       {"status.conditions[Progressing].reason", said.reason.str(),
        late ? "ProgressDeadlineExceeded" : "NewReplicaSetAvailable"}}};
  for (const verify::Field& field : fields) {
    inquiry.Compared(field);
    if (field.reported != field.actual) verify::AddField(finding, field);
  }
  if (finding.fields.empty()) return;
  if (late) dating.since = std::max(dating.since, deadline);
  finding.evidence.push_back(
      late ? fmt::format("its rollout last made progress {} ago, and the deadline is {}",
                         FormatAge(inquiry.now() - said.updated.time()),
                         FormatAge(*deployment.progress_deadline))
           : "every replica is updated and available");
}

void CheckReplicaFailure(const Deployment& deployment, const DeploymentRecount& recount,
                         Finding& finding) {
  const auto fails = [](const Workload* workload) {
    return model::FindCondition(workload->conditions, "ReplicaFailure").holds();
  };
  const bool any_fails = std::ranges::any_of(recount.replica_sets, fails);
  if (fails(&deployment) == any_fails) return;
  const auto value = [](bool holds) { return holds ? verify::Value("True") : verify::Value(); };
  verify::AddField(
      finding, {"status.conditions[ReplicaFailure].status", value(!any_fails), value(any_fails)});
  finding.evidence.push_back(fmt::format("{} of its ReplicaSets has the condition ReplicaFailure",
                                         any_fails ? "one" : "none"));
}

void CheckRolloutConditions(const Deployment& deployment, const DeploymentRecount& recount,
                            const verify::Headcount& headcount, Inquiry& inquiry) {
  if (deployment.paused || deployment.meta.deleting() || recount.new_set == nullptr) return;
  Finding finding = verify::DescribeMiscounts(rule::kDeploymentStatusWrong, {}, {}, inquiry);
  finding.advice = kDeploymentAdvice;
  verify::Dating dating;
  CheckProgressing(deployment, recount, finding, dating, inquiry);
  CheckReplicaFailure(deployment, recount, finding);
  if (finding.fields.empty()) return;
  dating.since =
      std::max(dating.since, DateByPods(deployment, recount, {}, headcount, inquiry).since);
  inquiry.Report(std::move(finding), dating);
}

// Returns whether the ReplicaSets follow the Deployment's size.
bool CheckScale(const Deployment& deployment, const DeploymentRecount& recount, Inquiry& inquiry) {
  const std::optional<UnscaledSet> unscaled = FindUnscaledSet(deployment, recount);
  if (!unscaled) return true;
  const std::string set = model::KeyOf(*unscaled->set).str();
  const std::string path =
      unscaled->by_annotation
          ? fmt::format("metadata.annotations[{}]", model::annotation::kDesiredReplicas)
          : "spec.replicas";
  inquiry.Report(
      {.rule = rule::kDeploymentScaleIgnored,
       .summary = fmt::format("asks for {}, but its ReplicaSet is sized for {}",
                              Count(deployment.replicas, "replica"), unscaled->sized_for),
       .fields = {{fmt::format("replicaSets[{}].{}", unscaled->set->meta.name.view(), path),
                   int64_t{unscaled->sized_for}, int64_t{deployment.replicas}}},
       .blame = {verify::ControllerOf(Deployment::kKind)},
       .evidence = {fmt::format("{} has {} {}", set, path, unscaled->sized_for),
                    "the Deployment's status says that its spec has been taken up"},
       .advice = "If a nudge does not help, the controller may act on an old copy of the "
                 "Deployment; `truestatus caches` tells. Else scale it up by one and back."},
      {LastWriteOfAll(deployment, recount, inquiry),
       deployment.meta.spec_written && unscaled->set->meta.spec_written});
  return false;
}

// For a dump that has Deployments and pods, and nothing between them.
void JudgeByPodsAlone(const Deployment& deployment, const DeploymentRecount& recount,
                      Inquiry& inquiry) {
  const verify::Headcount headcount{model::Pod::kKind, recount.status.replicas,
                                    deployment.status.replicas, deployment.replicas,
                                    recount.pods.empty()};
  inquiry.Lacks(ReplicaSet::kKind);
  if (recount.pods.empty() && deployment.status.replicas != 0) {
    return inquiry.CannotTellWithout(ReplicaSet::kKind);
  }
  if (!verify::HasChildren(headcount, inquiry)) return;
  inquiry.WakeAt(recount.changes_at);
  const auto retally = [&](const status::Facts& facts) {
    return TallyPodCounts(deployment.status, Derived<RecountDeployment>(deployment, facts).status);
  };
  const verify::Tallies miscounts = verify::FindMiscounts(retally, inquiry);
  if (miscounts.empty()) return;
  Finding finding =
      verify::DescribeMiscounts(rule::kDeploymentStatusWrong, miscounts, recount.pods, inquiry);
  finding.advice = kDeploymentAdvice;
  finding.evidence.emplace_back(
      "the input has no ReplicaSets, so the first wrong hop may be one of those");
  inquiry.Report(std::move(finding), verify::DateMiscounts(miscounts, recount.pods, deployment.meta,
                                                           headcount, inquiry));
}

std::optional<verify::Cause> ReplicaSetRefusal(const Deployment& deployment) {
  const model::Condition& progressing = model::FindCondition(deployment.conditions, "Progressing");
  if (progressing.reason != "ReplicaSetCreateError") return std::nullopt;
  return verify::Cause{verify::CauseKind::kCreateRefused, "",
                       "its new ReplicaSet is refused: " +
                           verify::RefusalText(model::ParseRefusal(progressing.message.view())),
                       "First let the ReplicaSet be created; then nudge the Deployment."};
}

}  // namespace

void JudgeDeployment(const Deployment& deployment, Inquiry& inquiry) {
  const bool observed = verify::CheckObserved(deployment.meta, deployment.observed_generation,
                                              inquiry, ReplicaSetRefusal(deployment));
  const DeploymentRecount& recount = Derived<RecountDeployment>(deployment, inquiry.facts());
  const verify::Headcount headcount{ReplicaSet::kKind, recount.status.replicas,
                                    deployment.status.replicas, deployment.replicas,
                                    recount.replica_sets.empty()};
  if (recount.by_pods_alone) return JudgeByPodsAlone(deployment, recount, inquiry);
  if (!verify::HasChildren(headcount, inquiry)) return;

  const auto retally = [&](const status::Facts& facts) {
    return TallyDeployment(deployment, Derived<RecountDeployment>(deployment, facts), observed);
  };
  const verify::Tallies miscounts = verify::FindMiscounts(retally, inquiry);
  if (!miscounts.empty()) {
    Finding finding =
        verify::DescribeMiscounts(rule::kDeploymentStatusWrong, miscounts, {}, inquiry);
    finding.evidence = {SumsEvidence(recount)};
    finding.advice = observed ? kDeploymentAdvice : verify::kUnobservedAdvice;
    inquiry.Report(std::move(finding),
                   DateByPods(deployment, recount, miscounts, headcount, inquiry));
  } else if (observed && CheckScale(deployment, recount, inquiry) &&
             recount.status.available == deployment.status.available &&
             recount.status.replicas == deployment.status.replicas) {
    CheckRolloutConditions(deployment, recount, headcount, inquiry);
  }
}

}  // namespace truestatus::kinds
