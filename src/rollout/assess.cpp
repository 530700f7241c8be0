#include "rollout/assess.h"

#include <algorithm>

#include "status/daemon_set.h"
#include "status/deployment.h"
#include "status/stateful_set.h"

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

void TakeFromPods(model::Deployment& deployment, const status::Facts& facts) {
  status::Recount<model::DeploymentStatus> recount;
  if (Lists(facts, Kind::kReplicaSet, deployment.meta.ns)) {
    const status::DeploymentRecount by_sets = status::RecountDeployment(deployment, facts);
    recount = {by_sets.status, by_sets.pods};
  } else {
    recount = status::RecountDeploymentFromPods(deployment, facts);
    recount.status.updated = std::min(deployment.status.updated, recount.status.replicas);
  }
  deployment.status = recount.status;
  deployment.status.available = CountServing(recount.pods, status::kAvailable);
  deployment.conditions.clear();
}

void TakeFromPods(model::DaemonSet& set, const status::Facts& facts) {
  const bool has_nodes = Lists(facts, Kind::kNode, {});
  const status::DaemonSetRecount recount = has_nodes ? status::RecountDaemonSet(set, facts)
                                                     : status::RecountDaemonSetFromPods(set, facts);
  if (has_nodes) set.status.desired = recount.status.desired;
  if (recount.knows_updated) set.status.updated = recount.status.updated;
  set.status.available = CountServing(recount.pods, status::kAvailable);
}

void TakeFromPods(model::StatefulSet& set, const status::Facts& facts) {
  const auto recount = status::RecountStatefulSet(set, facts);
  set.status = recount.status;
  set.status.ready = CountServing(recount.pods, status::kReady);
}

// A paused Deployment is still scaled, but it makes no ReplicaSet and replaces no pod.
bool IsHeldByPause(const model::Deployment& deployment) {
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
  if (Lists(facts, Kind::kPod, key.ns)) {
    T recounted = *workload;
    TakeFromPods(recounted, facts);
    assessment.pods = ReadStatus(recounted, revision);
  }
  if constexpr (T::kKind == Kind::kDeployment) assessment.held_by_pause = IsHeldByPause(*workload);
  return assessment;
}

}  // namespace

bool HasRollout(Kind kind) {
  return kind == Kind::kDeployment || kind == Kind::kDaemonSet || kind == Kind::kStatefulSet;
}

Reading ReadCounts(const model::Object& workload, int64_t revision) {
  if (const auto* set = std::get_if<model::DaemonSet>(&workload)) return ReadStatus(*set, revision);
  if (const auto* set = std::get_if<model::StatefulSet>(&workload)) {
    return ReadStatus(*set, revision);
  }
  return ReadStatus(std::get<model::Deployment>(workload), revision);
}

std::optional<Assessment> Assess(const model::Cluster& cluster, const model::ObjectKey& workload,
                                 Time now, int64_t revision) {
  switch (workload.kind) {
    case Kind::kDaemonSet:
      return AssessAs<model::DaemonSet>(cluster, workload, now, revision);
    case Kind::kStatefulSet:
      return AssessAs<model::StatefulSet>(cluster, workload, now, revision);
    default:
      return AssessAs<model::Deployment>(cluster, workload, now, revision);
  }
}

}  // namespace truestatus::rollout
