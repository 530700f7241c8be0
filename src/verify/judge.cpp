#include "verify/judge.h"

#include <array>

#include "status/pod.h"
#include "verify/units.h"

namespace truestatus::verify {
namespace {

template <typename T, typename Rules>
void JudgeIfPresent(const model::ObjectKey& unit, Inquiry& inquiry, Rules rules) {
  const T* object = inquiry.cluster().Find<T>(unit.ns, unit.name);
  if (object == nullptr) return;
  inquiry.Begin(T::kKind, object->meta);
  rules(*object, inquiry);
}

void Dispatch(const model::ObjectKey& unit, Inquiry& inquiry) {
  using model::Kind;
  switch (unit.kind) {
    case Kind::kNode:
      // With no Lease, a node has no status that we could derive.
      if (const model::Node* node = inquiry.cluster().FindNode(unit.name);
          node != nullptr && status::HeartbeatDue(*node, inquiry.cluster())) {
        JudgeIfPresent<model::Node>(unit, inquiry, JudgeNode);
      }
      return;
    case Kind::kPod:
      JudgeIfPresent<model::Pod>(unit, inquiry, JudgePod);
      if (const auto phantom = inquiry.cluster().phantom_pods.find(unit);
          phantom != inquiry.cluster().phantom_pods.end()) {
        inquiry.Begin(Kind::kPod, phantom->second.meta);
        JudgePhantom(phantom->second, inquiry);
      }
      return;
    case Kind::kReplicaSet:
      return JudgeIfPresent<model::ReplicaSet>(unit, inquiry, JudgeReplicaSet);
    case Kind::kReplicationController:
      return JudgeIfPresent<model::ReplicationController>(unit, inquiry, JudgeReplicaSet);
    case Kind::kDeployment:
      return JudgeIfPresent<model::Deployment>(unit, inquiry, JudgeDeployment);
    case Kind::kDaemonSet:
      return JudgeIfPresent<model::DaemonSet>(unit, inquiry, JudgeDaemonSet);
    case Kind::kStatefulSet:
      return JudgeIfPresent<model::StatefulSet>(unit, inquiry, JudgeStatefulSet);
    case Kind::kJob:
      return JudgeIfPresent<model::Job>(unit, inquiry, JudgeJob);
    case Kind::kPodDisruptionBudget:
      return JudgeIfPresent<model::PodDisruptionBudget>(unit, inquiry, JudgeBudget);
    case Kind::kHorizontalPodAutoscaler:
      return JudgeIfPresent<model::HorizontalPodAutoscaler>(unit, inquiry, JudgeAutoscaler);
    case Kind::kService:
      return JudgeBackends(unit, inquiry);
    default:
      return;
  }
}

}  // namespace

std::string_view Name(NowSource source) {
  constexpr std::array<std::string_view, 4> kNames{"server", "flag", "capture", "newest-event"};
  return kNames[static_cast<size_t>(source)];
}

Judge::Judge(const model::Cluster& cluster, const Options& options, Sightings* sightings)
    : circumstances_(std::make_shared<Circumstances>(cluster, options)), sightings_(sightings) {}

UnitResult Judge::operator()(const model::ObjectKey& unit) const {
  Inquiry inquiry(*circumstances_);
  Dispatch(unit, inquiry);
  return std::move(inquiry).Close(unit, sightings_);
}

}  // namespace truestatus::verify
