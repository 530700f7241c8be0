#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "explain/grower.h"
#include "status/daemon_set.h"
#include "status/deployment.h"
#include "status/job.h"
#include "status/replica_set.h"
#include "status/stateful_set.h"

namespace truestatus::explain {
namespace {

using model::Kind;

// "2/3 available", and of the other counts only those that tell more.
std::string CountsText(int32_t wanted, int32_t available, int32_t ready, int64_t old) {
  std::string text = fmt::format("{}/{} available", available, wanted);
  if (ready != available) text += fmt::format(", {} ready", ready);
  if (old > 0) text += fmt::format(", {} old", old);
  return text;
}

std::string Glance(const model::ReplicaSetStatus& status, int32_t wanted) {
  return CountsText(wanted, status.available, status.ready, 0);
}

std::string Glance(const model::DeploymentStatus& status, int32_t wanted) {
  return CountsText(wanted, status.available, status.ready,
                    int64_t{status.replicas} - status.updated);
}

std::string Glance(const model::DaemonSetStatus& status) {
  return CountsText(status.desired, status.available, status.ready,
                    int64_t{status.current} - status.updated);
}

// A terminating pod is of no revision, so the pods that are not updated need not all be old.
int32_t OldPods(const model::StatefulSetStatus& status) {
  return status.current_revision == status.update_revision ? 0 : status.current;
}

std::string Glance(const model::StatefulSetStatus& status, int32_t wanted) {
  return CountsText(wanted, status.available.value_or(status.ready), status.ready, OldPods(status));
}

std::string Glance(const model::JobStatus& status) {
  std::string text = fmt::format("{} active", status.active);
  if (status.ready.value_or(status.active) != status.active) {
    text += fmt::format(", {} ready", *status.ready);
  }
  return text;
}

Branch StartWorkload(Grower& grower, Kind kind, const model::Workload& workload) {
  Branch branch = grower.Start({kind, workload.meta.ns, workload.meta.name});
  if (workload.observed_generation < workload.meta.generation) {
    branch.notes.push_back(fmt::format("its controller has not reported on generation {} yet",
                                       workload.meta.generation));
  }
  return branch;
}

// How many pods there are. Input that may be partial cannot show that one does not exist.
int32_t Existing(const Grower& grower, const model::Meta& owner, int32_t reported, int32_t found) {
  const bool proven =
      grower.cluster().coverage.Of(Kind::kPod, owner.ns.view()) == model::Extent::kProven;
  return proven ? found : std::max(reported, found);
}

// Null if none is missing.
Branch* AddMissing(Grower& grower, Branch& parent, const model::Workload& owner, int32_t count) {
  if (count <= 0 || owner.meta.deleting()) return nullptr;
  return &parent.children.emplace_back(
      Branch{.part = Part::kMissing,
             .label = Count(count, "missing pod"),
             .reason = WhyNotCreated(owner.meta, owner.conditions, grower.facts()),
             .count = static_cast<size_t>(count)});
}

std::string FirstMissingMember(const model::StatefulSet& set, const model::Cluster& cluster) {
  for (int64_t ordinal = set.first_ordinal;; ++ordinal) {
    const model::Symbol name(fmt::format("{}-{}", set.meta.name.view(), ordinal));
    const auto* pod = cluster.Find<model::Pod>(set.meta.ns, name);
    if (pod == nullptr || pod->meta.owner.uid != set.meta.uid) return name.str();
  }
}

void NoteStrategy(Branch& branch, model::Strategy strategy, bool has_old_pods) {
  if (strategy == model::Strategy::kOnDelete && has_old_pods) {
    branch.notes.emplace_back("its strategy is OnDelete: an old pod stays until you delete it");
  }
}

void NoteProgress(Branch& branch, const model::Deployment& deployment,
                  const status::DeploymentRecount& recount) {
  if (deployment.paused) {
    branch.notes.emplace_back(recount.new_set == nullptr
                                  ? "it is paused, so its new template is not rolled out"
                                  : "it is paused");
  }
  const model::Condition& progress = model::FindCondition(deployment.conditions, "Progressing");
  if (progress.reason == "ProgressDeadlineExceeded") {
    branch.notes.emplace_back("its rollout has exceeded its progress deadline");
  } else if (progress.status == model::Truth::kFalse) {
    branch.notes.push_back(fmt::format("{}: {}", progress.reason.view(), progress.message.view()));
  }
  if (deployment.strategy == model::Strategy::kRecreate && !deployment.paused &&
      recount.status.updated < deployment.replicas) {
    branch.notes.emplace_back(
        "its strategy is Recreate: new pods wait until all old ones are gone");
  }
}

// Newest first. Those of earlier rollouts that have nothing left to show become one line.
void AddReplicaSets(Grower& grower, Branch& parent, const status::DeploymentRecount& recount) {
  std::vector<const model::ReplicaSet*> sets(recount.replica_sets.rbegin(),
                                             recount.replica_sets.rend());
  std::stable_partition(sets.begin(), sets.end(),
                        [&](const auto* set) { return set == recount.new_set; });
  Branch retired{.part = Part::kFold, .remark = "scaled to 0"};
  for (const model::ReplicaSet* set : sets) {
    Branch branch = GrowReplicaSet(grower, *set, Kind::kReplicaSet);
    const bool is_new = set == recount.new_set;
    if (grower.folds() && !is_new && set->replicas == 0 && set->status.replicas == 0 &&
        branch.children.empty() && branch.verdict() <= verify::Verdict::kUnknown) {
      retired.members.push_back({model::KeyOf(*set)});
      continue;
    }
    branch.outdated = !is_new;
    if (!is_new || sets.size() > 1) branch.remark = is_new ? "new" : "old";
    parent.children.push_back(std::move(branch));
  }
  if (retired.members.empty()) return;
  retired.count = retired.members.size();
  retired.label = Count(std::ssize(retired.members), "old ReplicaSet");
  parent.children.push_back(std::move(retired));
}

}  // namespace

Branch GrowReplicaSet(Grower& grower, const model::ReplicaSet& set, Kind kind) {
  Branch branch = StartWorkload(grower, kind, set);
  const auto recount = status::RecountReplicaSet(set, grower.facts());
  branch.reported = Glance(set.status, set.replicas);
  AddMissing(
      grower, branch, set,
      set.replicas - Existing(grower, set.meta, set.status.replicas, recount.status.replicas));
  AddPods(grower, branch, recount.pods);
  Grower::Settle(branch, Glance(recount.status, set.replicas));
  return branch;
}

Branch GrowDeployment(Grower& grower, const model::Deployment& deployment) {
  Branch branch = StartWorkload(grower, Kind::kDeployment, deployment);
  branch.reported = Glance(deployment.status, deployment.replicas);
  if (!grower.Lists(Kind::kReplicaSet, deployment.meta.ns)) {
    auto recount = status::RecountDeploymentFromPods(deployment, grower.facts());
    // Pods alone do not show which of them are old.
    recount.status.updated = recount.status.replicas;
    AddPods(grower, branch, recount.pods);
    Grower::Settle(branch, Glance(recount.status, deployment.replicas));
    return branch;
  }
  // With no pods to go by, the ReplicaSets' own word is the best there is.
  status::Facts facts = grower.facts();
  if (!grower.Lists(Kind::kPod, deployment.meta.ns)) facts.view = status::View::kReported;
  const status::DeploymentRecount recount = status::RecountDeployment(deployment, facts);
  NoteProgress(branch, deployment, recount);
  AddReplicaSets(grower, branch, recount);
  Grower::Settle(branch, Glance(recount.status, deployment.replicas));
  return branch;
}

Branch GrowDaemonSet(Grower& grower, const model::DaemonSet& set) {
  Branch branch = StartWorkload(grower, Kind::kDaemonSet, set);
  const bool has_nodes = grower.Lists(Kind::kNode, {});
  status::DaemonSetRecount recount = has_nodes
                                         ? status::RecountDaemonSet(set, grower.facts())
                                         : status::RecountDaemonSetFromPods(set, grower.facts());
  if (!has_nodes) recount.status.desired = set.status.desired;
  if (!recount.knows_updated) recount.status.updated = set.status.updated;
  branch.reported = Glance(set.status);
  NoteStrategy(branch, set.strategy, set.status.updated < set.status.current);
  if (has_nodes && recount.status.desired == 0) {
    branch.notes.emplace_back("no node fits its node selector, affinity and tolerations");
  }
  const int32_t existing = Existing(grower, set.meta, set.status.current, recount.status.current);
  Branch* missing = AddMissing(grower, branch, set, recount.status.desired - existing);
  if (missing != nullptr && missing->count == recount.empty_nodes.size()) {
    std::vector<std::string> names;
    for (const model::Node* node : recount.empty_nodes) names.push_back(node->meta.name.str());
    std::ranges::sort(names);
    missing->remark = "for " + NameSome(names, 2);
  }
  AddPods(grower, branch, recount.pods,
          {.has_revisions = true, .knows_revision = recount.knows_updated});
  Grower::Settle(branch, Glance(recount.status));
  return branch;
}

Branch GrowStatefulSet(Grower& grower, const model::StatefulSet& set) {
  Branch branch = StartWorkload(grower, Kind::kStatefulSet, set);
  const auto recount = status::RecountStatefulSet(set, grower.facts());
  branch.reported = Glance(set.status, set.replicas);
  NoteStrategy(branch, set.strategy, OldPods(set.status) > 0);
  if (set.partition.value_or(0) > 0) {
    branch.notes.push_back(fmt::format("its partition keeps the first {} at the old revision",
                                       Count(*set.partition, "pod")));
  }
  AddPods(grower, branch, recount.pods,
          {.has_revisions = true, .knows_revision = !recount.status.update_revision.empty()});
  const int32_t existing = Existing(grower, set.meta, set.status.replicas, recount.status.replicas);
  Branch* missing = AddMissing(grower, branch, set, set.replicas - existing);
  if (missing != nullptr) {
    missing->remark =
        (missing->count > 1 ? "from " : "") + FirstMissingMember(set, grower.cluster());
  }
  if (missing != nullptr && missing->reason->why == Why::kNotCreated &&
      recount.status.available.value_or(recount.status.ready) < recount.status.replicas) {
    missing->reason->detail = "by default, each pod waits until those before it are available";
  }
  Grower::Settle(branch, Glance(recount.status, set.replicas));
  return branch;
}

Branch GrowJob(Grower& grower, const model::Job& job) {
  Branch branch = grower.Start(model::KeyOf(job));
  const status::JobRecount recount = status::RecountJob(job, grower.facts());
  branch.reported = Glance(job.status);
  branch.remark = job.completions ? fmt::format("{}/{} succeeded", job.succeeded, *job.completions)
                                  : fmt::format("{} succeeded", job.succeeded);
  if (job.failed > 0) branch.remark += fmt::format(", {} failed", job.failed);
  const model::Condition* final_condition = status::FinalCondition(job);
  for (const model::Condition& condition : job.conditions) {
    if (!condition.holds() || (final_condition != nullptr && final_condition != &condition))
      continue;
    branch.notes.push_back(condition.message.empty() ? condition.type.str()
                                                     : fmt::format("{}: {}", condition.type.view(),
                                                                   condition.message.view()));
  }
  if (!status::IsManagedByKubernetes(job)) {
    branch.notes.push_back(fmt::format("it is managed by {}", job.managed_by.view()));
  } else if (branch.notes.empty() && job.status.active == 0 && recount.status.active == 0) {
    // Back-off or a parallelism of 0 also leave a Job without pods, so only a refusal is news.
    Reason reason = WhyNotCreated(job.meta, {}, grower.facts());
    if (reason.why != Why::kNotCreated) {
      branch.children.push_back(
          {.part = Part::kMissing, .label = "its next pod", .reason = std::move(reason)});
    }
  }
  AddPods(grower, branch, recount.pods);
  Grower::Settle(branch, Glance(recount.status));
  return branch;
}

}  // namespace truestatus::explain
