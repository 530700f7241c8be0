#include "rollout/assess.h"

#include <algorithm>

#include "kinds/daemon_set/daemon_set.h"
#include "kinds/deployment/deployment.h"
#include "kinds/replica_set.h"
#include "kinds/stateful_set/stateful_set.h"

namespace truestatus::rollout {
namespace {

using model::Kind;

// Our clock is the API server's in whole seconds, and the controller has its own. Where it counts
// a pod as past minReadySeconds, we do not quarrel over this much.
constexpr Seconds kClockSlack{2};

bool Lists(const status::Facts& facts, Kind kind, const model::Symbol& ns) {
  return facts.cluster.coverage.Of(kind, ns.view()) != model::Extent::kAbsent;
}

// The corrected view counts a pod that is stuck at Ready=False. But no Service sends it traffic.
int32_t CountServing(std::span<const status::Share> shares, status::Counter counter) {
  return static_cast<int32_t>(std::ranges::count_if(shares, [&](const status::Share& share) {
    return share.in(counter) && share.pod->ready.holds();
  }));
}

void TakeFromPods(kinds::Deployment& deployment, const status::Facts& facts) {
  status::Recount<kinds::DeploymentStatus> recount;
  if (Lists(facts, kinds::ReplicaSet::kKind, deployment.meta.ns)) {
    const kinds::DeploymentRecount by_sets = kinds::RecountDeployment(deployment, facts);
    recount = {by_sets.status, by_sets.pods};
  } else {
    recount = kinds::RecountDeploymentFromPods(deployment, facts);
    recount.status.updated = std::min(deployment.status.updated, recount.status.replicas);
  }
  deployment.status = recount.status;
  deployment.status.available = CountServing(recount.pods, status::kAvailable);
  deployment.conditions.clear();
}

void TakeFromPods(kinds::DaemonSet& set, const status::Facts& facts) {
  const bool has_nodes = Lists(facts, model::Node::kKind, {});
  const kinds::DaemonSetRecount recount =
      has_nodes ? kinds::RecountDaemonSet(set, facts) : kinds::RecountDaemonSetFromPods(set, facts);
  if (has_nodes) set.status.desired = recount.status.desired;
  if (recount.knows_updated) set.status.updated = recount.status.updated;
  set.status.available = CountServing(recount.pods, status::kAvailable);
}

void TakeFromPods(kinds::StatefulSet& set, const status::Facts& facts) {
  const auto recount = kinds::RecountStatefulSet(set, facts);
  set.status = recount.status;
  set.status.ready = CountServing(recount.pods, status::kReady);
}

// A paused Deployment is still scaled, but it makes no ReplicaSet and replaces no pod.
bool IsHeldByPause(const kinds::Deployment& deployment) {
  const bool never_started = !deployment.meta.annotations.Find(model::annotation::kRevision);
  return deployment.paused && deployment.observed_generation >= deployment.meta.generation &&
         (deployment.status.replicas > deployment.status.updated || never_started);
}

template <typename T>
std::optional<Assessment> AssessAs(const model::Cluster& cluster, const model::ObjectKey& key,
                                   Time now, int64_t revision) {
  const T* workload = cluster.Find<T>(key.ns, key.name);
  if (workload == nullptr) return {};
  Assessment assessment{.counts = ReadStatus(*workload, revision)};
  const status::Facts facts{
      .cluster = cluster,
      .now = assessment.counts.stage == Stage::kDone ? now + kClockSlack : now,
      .view = status::View::kCorrected,
      .minor = model::MinorVersion(cluster.server_version)};
  if (Lists(facts, model::Pod::kKind, key.ns)) {
    T recounted = *workload;
    TakeFromPods(recounted, facts);
    assessment.pods = ReadStatus(recounted, revision);
  }
  if constexpr (T::kKind == kinds::Deployment::kKind)
    assessment.held_by_pause = IsHeldByPause(*workload);
  return assessment;
}

}  // namespace

bool HasRollout(Kind kind) {
  return kind == kinds::Deployment::kKind || kind == kinds::DaemonSet::kKind ||
         kind == kinds::StatefulSet::kKind;
}

Reading ReadCounts(const model::Object& workload, int64_t revision) {
  if (const auto* set = workload.As<kinds::DaemonSet>()) return ReadStatus(*set, revision);
  if (const auto* set = workload.As<kinds::StatefulSet>()) {
    return ReadStatus(*set, revision);
  }
  return ReadStatus(*workload.As<kinds::Deployment>(), revision);
}

std::optional<Assessment> Assess(const model::Cluster& cluster, const model::ObjectKey& workload,
                                 Time now, int64_t revision) {
  if (workload.kind == kinds::DaemonSet::kKind) {
    return AssessAs<kinds::DaemonSet>(cluster, workload, now, revision);
  }
  if (workload.kind == kinds::StatefulSet::kKind) {
    return AssessAs<kinds::StatefulSet>(cluster, workload, now, revision);
  }
  return AssessAs<kinds::Deployment>(cluster, workload, now, revision);
}

}  // namespace truestatus::rollout
