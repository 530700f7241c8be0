#include <vector>

#include "model/descriptor.h"

// Each has a function DescribeNAME in this folder. They are shown in this order.
#define TRUESTATUS_KINDS(KIND)  \
  KIND(Node)                    \
  KIND(Pod)                     \
  KIND(ReplicaSet)              \
  KIND(ReplicationController)   \
  KIND(Deployment)              \
  KIND(DaemonSet)               \
  KIND(StatefulSet)             \
  KIND(Job)                     \
  KIND(CronJob)                 \
  KIND(PodDisruptionBudget)     \
  KIND(HorizontalPodAutoscaler) \
  KIND(Service)                 \
  KIND(Endpoints)               \
  KIND(EndpointSlice)           \
  KIND(ResourceQuota)           \
  KIND(PersistentVolumeClaim)   \
  KIND(PersistentVolume)        \
  KIND(VolumeAttachment)        \
  KIND(Namespace)               \
  KIND(APIService)              \
  KIND(ControllerRevision)      \
  KIND(Lease)                   \
  KIND(Event)

namespace truestatus::kinds {
#define TRUESTATUS_DECLARE(NAME) model::Descriptor Describe##NAME();
TRUESTATUS_KINDS(TRUESTATUS_DECLARE)
}  // namespace truestatus::kinds

namespace truestatus::model {

std::span<const Descriptor> Registry() {
#define TRUESTATUS_DESCRIBE(NAME) kinds::Describe##NAME(),
  static const std::vector<Descriptor> kAll{TRUESTATUS_KINDS(TRUESTATUS_DESCRIBE)};
  return kAll;
}

}  // namespace truestatus::model
