#pragma once

#include "verify/inquiry.h"

// One function for each kind of unit. Each begins with the Inquiry on its object.
namespace truestatus::verify {

void JudgeNode(const model::Node& node, Inquiry& inquiry);
void JudgePod(const model::Pod& pod, Inquiry& inquiry);
void JudgeReplicaSet(const model::ReplicaSet& set, Inquiry& inquiry);
void JudgeDeployment(const model::Deployment& deployment, Inquiry& inquiry);
void JudgeDaemonSet(const model::DaemonSet& set, Inquiry& inquiry);
void JudgeStatefulSet(const model::StatefulSet& set, Inquiry& inquiry);
void JudgeJob(const model::Job& job, Inquiry& inquiry);
void JudgeBudget(const model::PodDisruptionBudget& budget, Inquiry& inquiry);
void JudgeAutoscaler(const model::HorizontalPodAutoscaler& autoscaler, Inquiry& inquiry);

// These two begin their own objects: Endpoints and slices. The Service need not exist.
void JudgeBackends(const model::ObjectKey& service, Inquiry& inquiry);
void JudgeSelectorless(const model::Service& service, Inquiry& inquiry);

// Holds a pod against what its kubelet and its runtime say. Part of JudgePod.
void JudgeAgainstNode(const model::Pod& pod, Inquiry& inquiry);

// For one of Cluster::phantom_pods. It is in the unit of its name, beside any pod that has that
// name.
void JudgePhantom(const model::Pod& pod, Inquiry& inquiry);

}  // namespace truestatus::verify
