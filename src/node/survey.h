#pragma once

#include <functional>
#include <span>

#include "base/error.h"
#include "base/progress.h"
#include "kube/client.h"
#include "model/cluster.h"

namespace truestatus::node {

using Survey =
    std::function<Result<>(model::Cluster& cluster, std::span<const model::ObjectKey> doubted)>;

// For `check --nodes`, as live::Request::add_node_evidence. The first call asks every node that has
// a pod in the cluster; later ones, those with a doubted pod. It fills the cluster's witnesses and
// static and phantom pods, through the node's agent if one answers and else through its kubelet,
// and notes a gap for the nodes that cannot be asked.
Survey SurveyNodes(kube::Client api_server, Progress progress);

}  // namespace truestatus::node
