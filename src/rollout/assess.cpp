#include "rollout/assess.h"

#include <algorithm>

#include "status/derivations.h"

namespace truestatus::rollout {
namespace {

// Our clock is the API server's in whole seconds, and the controller has its own. Where it counts
// a pod as past minReadySeconds, we do not quarrel over this much.
constexpr Seconds kClockSlack{2};

// The corrected view counts a pod that is stuck at Ready=False. But no Service sends it traffic.
int32_t CountServing(std::span<const status::Share> shares, status::Counter counter) {
  return static_cast<int32_t>(std::ranges::count_if(shares, [&](const status::Share& share) {
    return share.in(counter) && share.pod->ready.holds();
  }));
}

kinds::Deployment AsDerived(const kinds::Deployment& workload, const status::Facts& facts) {
  const auto& recount = status::Derived<kinds::RecountDeployment>(workload, facts);
  kinds::Deployment deployment = workload;
  deployment.status = recount.status;
  deployment.status.available = CountServing(recount.pods, status::kAvailable);
  deployment.conditions.clear();
  return deployment;
}

kinds::DaemonSet AsDerived(const kinds::DaemonSet& workload, const status::Facts& facts) {
  const auto& recount = status::Derived<kinds::RecountDaemonSet>(workload, facts);
  kinds::DaemonSet set = workload;
  set.status = recount.status;
  set.status.available = CountServing(recount.pods, status::kAvailable);
  return set;
}

kinds::StatefulSet AsDerived(const kinds::StatefulSet& workload, const status::Facts& facts) {
  const auto& recount = status::Derived<kinds::RecountStatefulSet>(workload, facts);
  kinds::StatefulSet set = workload;
  set.status = recount.status;
  set.status.ready = CountServing(recount.pods, status::kReady);
  return set;
}

// A paused Deployment is still scaled, but it makes no ReplicaSet and replaces no pod.
bool IsHeldByPause(const kinds::Deployment& deployment) {
  const bool never_started = !deployment.meta.annotations.Find(model::annotation::kRevision);
  return deployment.paused && deployment.observed_generation >= deployment.meta.generation &&
         (deployment.status.replicas > deployment.status.updated || never_started);
}

// Calls `visit` with the workload as its own type.
Reading Visit(const model::Object& workload, const auto& visit) {
  if (const auto* set = workload.As<kinds::DaemonSet>()) return visit(*set);
  if (const auto* set = workload.As<kinds::StatefulSet>()) return visit(*set);
  return visit(*workload.As<kinds::Deployment>());
}

}  // namespace

bool HasRollout(model::Kind kind) {
  return kind == kinds::Deployment::kKind || kind == kinds::DaemonSet::kKind ||
         kind == kinds::StatefulSet::kKind;
}

Reading ReadCounts(const model::Object& workload, int64_t revision) {
  return Visit(workload, [&](const auto& typed) { return ReadStatus(typed, revision); });
}

std::optional<Assessment> Assess(const model::Cluster& cluster, const model::ObjectKey& workload,
                                 Time now, int64_t revision) {
  const std::optional<model::Object> object = cluster.Copy(workload);
  if (!object) return {};
  Assessment assessment{.counts = ReadCounts(*object, revision)};
  status::Derivations derivations;
  const status::Facts facts{
      .cluster = cluster,
      .now = assessment.counts.stage == Stage::kDone ? now + kClockSlack : now,
      .view = status::View::kCorrected,
      .minor = model::MinorVersion(cluster.server_version),
      .derivations = &derivations};
  if (facts.Lists(model::Pod::kKind, workload.ns)) {
    assessment.pods = Visit(
        *object, [&](const auto& typed) { return ReadStatus(AsDerived(typed, facts), revision); });
  }
  const auto* deployment = object->As<kinds::Deployment>();
  assessment.held_by_pause = deployment != nullptr && IsHeldByPause(*deployment);
  return assessment;
}

}  // namespace truestatus::rollout
