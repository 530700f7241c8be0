#include "status/pod.h"

// What a pod's status depends on besides the pod: who writes it.
namespace truestatus::status {

std::optional<int> KubeletMinor(const model::Symbol& node_name, const model::Cluster& cluster) {
  const model::Node* node = cluster.FindNode(node_name);
  const std::optional<int> own =
      node != nullptr ? model::MinorVersion(node->kubelet_version.view()) : std::nullopt;
  return own ? own : model::MinorVersion(cluster.server_version);
}

bool IsOfVirtualCluster(const model::Symbol& node_name, const model::Cluster& cluster) {
  const model::Node* node = cluster.FindNode(node_name);
  return node != nullptr && (node->meta.labels.Find("vcluster.loft.sh/fake-node") ||
                             node->meta.labels.Find("vcluster.loft.sh/managed-by"));
}

bool MayHideContainers(const model::Pod& pod, const model::Cluster& cluster) {
  return pod.blames_hidden_container || IsOfVirtualCluster(pod.node, cluster);
}

}  // namespace truestatus::status
