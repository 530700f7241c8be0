#pragma once

#include <variant>

#include "model/evidence.h"
#include "model/node.h"
#include "model/pod.h"
#include "model/services.h"
#include "model/workloads.h"

namespace truestatus::model {

// In the order of Kind.
using Object =
    std::variant<Node, Pod, ReplicaSet, ReplicationController, Deployment, DaemonSet, StatefulSet,
                 Job, PodDisruptionBudget, HorizontalPodAutoscaler, Service, Endpoints,
                 EndpointSlice, ControllerRevision, Lease, Namespace, ResourceQuota, Event>;
static_assert(std::variant_size_v<Object> == kKindCount);

inline Kind KindOf(const Object& object) { return static_cast<Kind>(object.index()); }
const Meta& MetaOf(const Object& object);
Meta& MetaOf(Object& object);
ObjectKey KeyOf(const Object& object);

}  // namespace truestatus::model
