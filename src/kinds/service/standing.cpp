#include <algorithm>
#include <set>

#include "base/text.h"
#include "explain/warnings.h"
#include "kinds/daemon_set/daemon_set.h"
#include "kinds/deployment/deployment.h"
#include "kinds/describe.h"
#include "kinds/service/service.h"
#include "kinds/stateful_set/stateful_set.h"

namespace truestatus::kinds {
namespace {

// Whether the workloads that it selects want any pod. Empty if it selects none.
std::optional<bool> WantsBackends(const Service& service, const status::Facts& facts) {
  std::optional<bool> wants;
  const auto ask = [&](const auto& workloads, const auto& wanted) {
    for (const auto* one : workloads) {
      // An old ReplicaSet wants no pods, and may be all that the selector still matches.
      const bool is_part = one->meta.owner.known_kind() == Deployment::kKind;
      if (is_part || !service.selector.Matches(one->pod_template.labels)) continue;
      wants = wants.value_or(false) || wanted(*one) > 0;
    }
  };
  const auto replicas = [](const auto& workload) { return workload.replicas; };
  ask(facts.cluster.In<Deployment>(service.meta.ns), replicas);
  ask(facts.cluster.In<StatefulSet>(service.meta.ns), replicas);
  ask(facts.cluster.In<ReplicaSet>(service.meta.ns), replicas);
  ask(facts.cluster.In<DaemonSet>(service.meta.ns),
      [&](const DaemonSet& set) { return Derived<RecountDaemonSet>(set, facts).status.desired; });
  return wants;
}

// The pods that get its traffic. Empty if neither its slices nor its Endpoints were read.
std::optional<std::set<std::string>> OfferedPods(const Service& service,
                                                 const status::Facts& facts) {
  std::set<std::string> pods;
  const auto add = [&](const BackendGroup& group) {
    if (group.ports.empty() && !service.ports.empty()) return;
    for (const Backend& backend : group.backends) {
      if (backend.ready) pods.insert(backend.name().str());
    }
  };
  const model::Meta& meta = service.meta;
  if (facts.Lists(EndpointSlice::kKind, meta.ns)) {
    for (const auto* slice : facts.cluster.Naming<EndpointSlice>(meta.ns, meta.name))
      add(slice->group);
  } else if (const auto* endpoints = facts.cluster.Find<Endpoints>(meta.ns, meta.name)) {
    std::ranges::for_each(endpoints->subsets, add);
  } else if (!facts.Lists(Endpoints::kKind, meta.ns)) {
    return std::nullopt;
  }
  return pods;
}

Standing StandingOfBackends(const Service& service, const status::Facts& facts) {
  if (!HasManagedBackends(service)) return {State::kDone, "exists", "it has no selector"};
  const auto offered = OfferedPods(service, facts);
  const bool knows_pods = facts.Lists(model::Pod::kKind, service.meta.ns);
  if (!offered && !knows_pods) {
    return {State::kUnknown, "not-listed", "neither its backends nor its pods were read", "",
            false};
  }
  const BackendRecount& recount = Derived<RecountSlices>(service, facts);
  std::set<std::string> fit;
  bool lacks_port = false;
  for (const WantedBackend& one : recount.status) {
    const bool has_port = !one.ports.empty() || service.ports.empty();
    lacks_port = lacks_port || !has_port;
    if (one.backend.ready && has_port && !one.optional()) fit.insert(one.pod->meta.name.str());
  }
  const int64_t serving = std::ranges::count_if(offered.value_or(fit), [&](const std::string& pod) {
    return !knows_pods || fit.contains(pod);
  });
  Standing standing{State::kWaiting, "no-backends", "it has no ready backend", "", knows_pods};
  if (serving > 0) return {State::kDone, "has-backends", Count(serving, "backend"), "", knows_pods};
  const bool has_pods = std::ranges::any_of(
      recount.pods, [](const status::Share& share) { return share.pod->active(); });
  const std::optional<bool> wants = has_pods ? true : WantsBackends(service, facts);
  if (wants == false) return {State::kDone, "scaled-to-zero", "its workload wants no pods"};
  if (!fit.empty()) {
    standing.detail = "its pods are ready, but it does not list them";
  } else if (lacks_port) {
    standing.code = "no-port";
    standing.summary = "its pods have none of the ports that it names";
  } else if (!wants && recount.pods.empty() && knows_pods) {
    standing.code = "no-match";
    standing.summary = "its selector " + service.selector.str() + " matches no pod and no workload";
  }
  return standing;
}

}  // namespace

Standing StandingOfService(TreeBuilder& builder, const Service& service) {
  Standing backends = StandingOfBackends(service, builder.facts());
  if (backends.state != State::kDone || !service.load_balancer ||
      service.has_address == model::Truth::kTrue) {
    return backends;
  }
  if (service.has_address == model::Truth::kAbsent) {
    return {State::kUnknown, "no-status", "its status was not kept", "", false};
  }
  return {State::kWaiting, "no-address", "its load balancer has no address",
          explain::LatestWarning(builder.cluster(), service.meta, {"SyncLoadBalancerFailed"})};
}

}  // namespace truestatus::kinds
