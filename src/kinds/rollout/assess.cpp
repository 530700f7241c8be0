#include "kinds/rollout/assess.h"

#include "status/derivations.h"

namespace truestatus::kinds {
namespace {

// Our clock is the API server's in whole seconds, and the controller has its own. Where it counts
// a pod as past minReadySeconds, we do not quarrel over this much.
constexpr Seconds kClockSlack{2};

// A paused Deployment is still scaled, but it makes no ReplicaSet and replaces no pod.
bool IsHeldByPause(const Deployment& deployment) {
  const bool never_started = !deployment.meta.annotations.Find(model::annotation::kRevision);
  return deployment.paused && deployment.observed_generation >= deployment.meta.generation &&
         (deployment.status.replicas > deployment.status.updated || never_started);
}

// Calls `visit` with the workload as its own type.
Reading Visit(const model::Object& workload, const auto& visit) {
  if (const auto* set = workload.As<DaemonSet>()) return visit(*set);
  if (const auto* set = workload.As<StatefulSet>()) return visit(*set);
  return visit(*workload.As<Deployment>());
}

template <typename Workload>
Workload WithCounts(Workload workload, const auto& recount) {
  workload.status = recount.status;
  workload.status.ready = CountServing(recount.pods, status::kReady);
  workload.status.available = CountServing(recount.pods, status::kAvailable);
  return workload;
}

}  // namespace

Deployment AsDerived(const Deployment& workload, const status::Facts& facts) {
  if (!facts.Lists(model::Pod::kKind, workload.meta.ns)) return workload;
  Deployment deployment = WithCounts(workload, status::Derived<RecountDeployment>(workload, facts));
  deployment.conditions.clear();
  return deployment;
}

DaemonSet AsDerived(const DaemonSet& workload, const status::Facts& facts) {
  if (!facts.Lists(model::Pod::kKind, workload.meta.ns)) return workload;
  return WithCounts(workload, status::Derived<RecountDaemonSet>(workload, facts));
}

StatefulSet AsDerived(const StatefulSet& workload, const status::Facts& facts) {
  if (!facts.Lists(model::Pod::kKind, workload.meta.ns)) return workload;
  return WithCounts(workload, status::Derived<RecountStatefulSet>(workload, facts));
}

bool HasRollout(model::Kind kind) {
  return kind == Deployment::kKind || kind == DaemonSet::kKind || kind == StatefulSet::kKind;
}

Reading ReadCounts(const model::Object& workload, int64_t revision) {
  return Visit(workload, [&](const auto& typed) { return ReadStatus(typed, revision); });
}

Reading ReadCountsOfAnyStrategy(const model::Object& workload) {
  model::Object rolling = workload;
  if (auto* set = rolling.As<DaemonSet>(); set != nullptr && set->strategy == Strategy::kOnDelete) {
    set->strategy = Strategy::kRollingUpdate;
    set->status.updated = set->status.desired;
  }
  if (auto* set = rolling.As<StatefulSet>();
      set != nullptr && set->strategy == Strategy::kOnDelete) {
    set->strategy = Strategy::kRollingUpdate;
    set->has_rolling_update = true;
    set->partition.reset();
  }
  return ReadCounts(rolling, 0);
}

Assessment Assess(const model::Object& workload, status::Facts facts, const StatusReader& read) {
  Assessment assessment{.counts = read(workload)};
  if (assessment.counts.stage == Stage::kDone) facts.now += kClockSlack;
  // What is derived is kept by the object's address, which a copy does not keep.
  status::Derivations derivations;
  facts.derivations = &derivations;
  if (facts.Lists(model::Pod::kKind, model::MetaOf(workload).ns)) {
    assessment.pods =
        Visit(workload, [&](const auto& typed) { return read(AsDerived(typed, facts)); });
  }
  const auto* deployment = workload.As<Deployment>();
  assessment.held_by_pause = deployment != nullptr && IsHeldByPause(*deployment);
  return assessment;
}

std::optional<Assessment> Assess(const model::Cluster& cluster, const model::ObjectKey& workload,
                                 Time now, int64_t revision) {
  const std::optional<model::Object> object = cluster.Copy(workload);
  if (!object) return {};
  return Assess(*object,
                {.cluster = cluster,
                 .now = now,
                 .view = status::View::kCorrected,
                 .minor = model::MinorVersion(cluster.server_version)},
                [&](const model::Object& one) { return ReadCounts(one, revision); });
}

}  // namespace truestatus::kinds
