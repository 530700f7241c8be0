#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "kinds/daemon_set/daemon_set.h"
#include "kinds/deployment/deployment.h"
#include "kinds/replica_set.h"
#include "kinds/service/service.h"
#include "kinds/stateful_set/stateful_set.h"
#include "triage/tracer.h"

// A Service with no pods: the workloads whose templates it selects, or else its selector.
namespace truestatus::triage {
namespace {

using kinds::Service;

std::string LabelIn(const model::Symbol& ns, model::Label label) {
  return fmt::format("{}/{}={}", ns.view(), label.first, label.second);
}

template <typename... Workloads>
void IndexTemplates(const model::Cluster& cluster, std::unordered_map<std::string, Keys>& index) {
  const auto add = [&](const auto& workloads) {
    for (const auto* one : workloads) {
      if (one->meta.owner.known_kind() && cluster.OwnerOf(one->meta)) continue;
      for (const model::Label& label : one->pod_template.labels)
        index[LabelIn(one->meta.ns, label)].push_back(model::KeyOf(*one));
    }
  };
  (add(cluster.All<Workloads>()), ...);
}

template <typename... Workloads>
bool SelectsTemplate(const Service& service, const Key& key, const model::Cluster& cluster) {
  return (
      (key.kind == Workloads::kKind &&
       service.selector.Matches(cluster.Find<Workloads>(key.ns, key.name)->pod_template.labels)) ||
      ...);
}

}  // namespace

Trail Tracer::OfEmptyService(const Key& key) {
  using namespace kinds;  // NOLINT(google-build-using-namespace)
  const Service& service = *cluster_.Find<Service>(key.ns, key.name);
  for (const model::Kind kind :
       {Deployment::kKind, ReplicaSet::kKind, StatefulSet::kKind, DaemonSet::kKind})
    Has(kind, key.ns);
  if (!by_template_label_) {
    IndexTemplates<Deployment, ReplicaSet, ReplicationController, StatefulSet, DaemonSet>(
        cluster_, by_template_label_.emplace());
  }
  const Keys* fewest = nullptr;
  std::vector<std::string> unused;
  for (const model::Label& label : service.selector.match_labels) {
    const Keys& bearers = (*by_template_label_)[LabelIn(key.ns, label)];
    if (fewest == nullptr || bearers.size() < fewest->size()) fewest = &bearers;
    if (bearers.empty()) unused.push_back(fmt::format("{}={}", label.first, label.second));
  }
  Trail trail;
  bool selects = !cluster_.PodsMatching(key.ns, service.selector).empty();
  for (const Key& workload : fewest != nullptr ? *fewest : Keys()) {
    if (!SelectsTemplate<Deployment, ReplicaSet, ReplicationController, StatefulSet, DaemonSet>(
            service, workload, cluster_))
      continue;
    selects = true;
    trail.Add(Follow(workload));
  }
  if (selects || !facts_.Lists(model::Pod::kKind, key.ns)) return trail;
  const model::Stamp since = std::max(service.meta.created, service.meta.spec_written);
  if (IsYoung(since)) return {.young = true};
  const bool proven =
      cluster_.coverage.Of(model::Pod::kKind, key.ns.view()) == model::Extent::kProven;
  return Blame(IdOf(key),
               {.code = "no-match",
                .object = key,
                .summary = fmt::format("its selector {} matches no pod{}", service.selector.str(),
                                       proven ? "" : " in the dump"),
                .detail = unused.empty() || Join(unused, ",") == service.selector.str()
                              ? ""
                              : "no workload's pods have the label " + unused.front(),
                .since = service.meta.spec_written,
                .advice = "Mend the selector, or deploy what it is for.",
                .kubectl = {"get", "pods", "-n", key.ns.str(), "--show-labels"}});
}

}  // namespace truestatus::triage
