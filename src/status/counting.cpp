#include "status/counting.h"

#include <algorithm>

#include "status/pod.h"

namespace truestatus::status {

bool StillSelects(const model::Selector& selector, const model::Meta& child) {
  return selector.Matches(child.labels) || selector.redacted() || child.labels.redacted();
}

void CountReadiness(Share& share, Seconds min_ready, const Facts& facts) {
  const Readiness readiness = ReadinessOf(*share.pod, facts);
  if (!readiness.ready) {
    share.shortfall = share.pod->terminal() ? Shortfall::kEnded : Shortfall::kNotReady;
    return;
  }
  share.counters |= kReady;
  if (min_ready > Seconds{0}) share.available_at = readiness.since.After(min_ready);
  if (min_ready <= Seconds{0} || (share.available_at && share.available_at <= facts.now)) {
    share.counters |= kAvailable;
  } else {
    share.shortfall = Shortfall::kNotYetAvailable;
  }
}

Share ShareIfActive(const model::Pod& pod, const model::Selector& selector, Seconds min_ready,
                    const Facts& facts) {
  if (!StillSelects(selector, pod.meta)) return {&pod, 0, Shortfall::kNotSelected};
  // Phase goes first: some kubelets leave Ready=True on a pod that has ended.
  if (pod.terminal()) return {&pod, 0, Shortfall::kEnded};
  if (pod.meta.deleting()) return {&pod, kTerminating, Shortfall::kTerminating};
  Share share{&pod, kTotal};
  CountReadiness(share, min_ready, facts);
  return share;
}

int32_t CountIn(std::span<const Share> shares, Counter counter) {
  return static_cast<int32_t>(
      std::ranges::count_if(shares, [&](const Share& share) { return share.in(counter); }));
}

model::Stamp NextAvailable(std::span<const Share> shares) {
  model::Stamp next;
  for (const Share& share : shares) {
    if (!share.in(kAvailable)) next = model::Earliest(next, share.available_at);
  }
  return next;
}

std::optional<int32_t> ScaleOf(const model::ObjectKey& workload, const model::Cluster& cluster) {
  const auto replicas_of = [&]<typename T>() -> std::optional<int32_t> {
    const T* object =
        workload.kind == T::kKind ? cluster.Find<T>(workload.ns, workload.name) : nullptr;
    return object != nullptr ? std::optional(object->replicas) : std::nullopt;
  };
  for (const std::optional<int32_t> replicas :
       {replicas_of.operator()<model::Deployment>(), replicas_of.operator()<model::ReplicaSet>(),
        replicas_of.operator()<model::ReplicationController>(),
        replicas_of.operator()<model::StatefulSet>()}) {
    if (replicas) return replicas;
  }
  return std::nullopt;
}

int32_t Resolve(model::IntOrPercent amount, int32_t whole, Rounding rounding) {
  if (!amount.percent) return amount.value;
  return Saturated((int64_t{amount.value} * whole + (rounding == Rounding::kUp ? 99 : 0)) / 100);
}

int32_t Saturated(int64_t sum) {
  return static_cast<int32_t>(std::clamp<int64_t>(sum, INT32_MIN, INT32_MAX));
}

const model::ControllerRevision* PresentRevision(const model::Workload& workload,
                                                 const model::Cluster& cluster) {
  // A controller that has caught up gives the present template the highest number. An older
  // revision with the same digest may differ in a redacted value, so it proves nothing.
  const auto revisions = cluster.RevisionsOwnedBy(workload.meta);
  const auto highest =
      std::ranges::max_element(revisions, {}, &model::ControllerRevision::revision);
  const bool present =
      highest != revisions.end() && (*highest)->template_digest == workload.pod_template.digest;
  return present ? *highest : nullptr;
}

}  // namespace truestatus::status
