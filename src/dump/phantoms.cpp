#include "dump/phantoms.h"

#include <algorithm>

namespace truestatus::dump {
namespace {

// How far the API server's objects reach.
struct ApiReach {
  uint64_t version = 0;
  model::Stamp time;
};

ApiReach ReachOf(const model::Cluster& cluster) {
  ApiReach reach;
  for (const model::Kind kind : model::AllKinds()) {
    // These two may have an etcd of their own.
    if (kind == model::Lease::kKind || kind == model::Event::kKind) continue;
    cluster.ForEachMeta(kind, [&](const model::Meta& meta) {
      reach = {std::max(reach.version, meta.resource_version), std::max(reach.time, meta.touched)};
    });
  }
  return reach;
}

// The files of a dump are minutes apart, so a young pod may just have come after the API's list.
bool IsMissingFromApi(const model::Pod& pod, const model::Cluster& cluster, const ApiReach& reach) {
  constexpr Seconds kYoung{300};
  const model::Meta* const namesake = cluster.FindMeta(model::KeyOf(pod));
  if (pod.meta.annotations[model::annotation::kConfigSource] != "api" || !pod.active() ||
      !pod.meta.created || pod.meta.uid.empty() || model::IsRedacted(pod.meta.uid.view()) ||
      model::IsRedacted(pod.meta.name.view())) {
    return false;
  }
  if (namesake != nullptr && (namesake->uid == pod.meta.uid || namesake->uid.empty() ||
                              model::IsRedacted(namesake->uid.view()))) {
    return false;
  }
  const model::Extent listed = cluster.coverage.Of(model::Pod::kKind, pod.meta.ns.view());
  if (listed == model::Extent::kProven || namesake != nullptr) {
    return pod.meta.created.After(kYoung) < cluster.newest_event();
  }
  // A selector may have left it out, unless its version is one that this etcd has yet to reach.
  return listed == model::Extent::kAssumed && reach.version != 0 &&
         pod.meta.resource_version > reach.version && pod.meta.touched.After(kYoung) < reach.time;
}

}  // namespace

void SetAsidePhantoms(std::unordered_map<model::ObjectKey, model::Pod>& kubelet_copies,
                      model::Cluster& cluster) {
  if (kubelet_copies.empty()) return;
  const ApiReach reach = ReachOf(cluster);
  for (auto copy = kubelet_copies.begin(); copy != kubelet_copies.end();) {
    const auto next = std::next(copy);
    if (IsMissingFromApi(copy->second, cluster, reach)) {
      cluster.phantom_pods.insert(kubelet_copies.extract(copy));
    }
    copy = next;
  }
}

}  // namespace truestatus::dump
