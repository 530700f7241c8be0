#include "kinds/service/service.h"

#include <algorithm>
#include <string>
#include <vector>

#include "kinds/describe.h"
#include "verify/chain.h"

namespace truestatus::kinds {
namespace {

using Keys = std::vector<model::ObjectKey>;

constexpr auto kExplainBackends = [](TreeBuilder& builder, const auto& list) {
  return ExplainBackends(builder, model::KeyOf(list));
};

// They need not be selected, nor exist.
Keys ListedPods(const model::Cluster& cluster, const model::ObjectKey& service) {
  Keys pods;
  const auto add = [&](const BackendGroup& group) {
    for (const Backend& backend : group.backends) {
      if (!backend.pod_name.empty())
        pods.push_back({model::Pod::kKind, service.ns, backend.pod_name});
    }
  };
  if (const auto* endpoints = cluster.Find<Endpoints>(service.ns, service.name)) {
    std::ranges::for_each(endpoints->subsets, add);
  }
  for (const auto* slice : cluster.Naming<EndpointSlice>(service.ns, service.name))
    add(slice->group);
  return pods;
}

// A Service that has lost its selector may still list the pod.
Keys ServicesWithLeftoverSlices(const model::Cluster& cluster, const model::ObjectKey& pod) {
  Keys services;
  for (const Service* service : cluster.WithNoSelector<Service>(pod.ns)) {
    if (std::ranges::any_of(cluster.Naming<EndpointSlice>(pod.ns, service->meta.name),
                            IsControllersSlice)) {
      services.push_back(model::KeyOf(*service));
    }
  }
  return services;
}

Nudges NudgesOfBackends(const Finding& finding, const model::Cluster& cluster) {
  const model::ObjectKey& key = finding.object.key;
  const model::ObjectKey service = verify::UnitOf(cluster, key);
  const model::ObjectKey endpoints{Endpoints::kKind, service.ns, service.name};
  Nudges nudges;
  if (IsLostEvent(finding)) nudges.push_back({key, kFillsTheHole});
  if (finding.rule == rule::kEndpointSliceMirrorWrong) {
    nudges.push_back(
        {endpoints, "A write to the Endpoints makes the mirroring controller copy them again."});
    return nudges;
  }
  const Nudge wake{service,
                   "A write to the Service makes both endpoint controllers list its pods again."};
  nudges.push_back(wake);
  if (key == endpoints && !IsLostEvent(finding) && cluster.FindMeta(endpoints) != nullptr) {
    nudges.push_back(
        {endpoints,
         "The controller will not act on a version of the Endpoints that it believes it has "
         "replaced. This makes a new one, for the next step to show it."});
    nudges.push_back(wake);
  }
  return nudges;
}

std::string EffectOnService(const Service& service, const model::ObjectKey& wrong,
                            const model::Cluster& cluster) {
  if (wrong.kind != model::Pod::kKind) return "has the wrong backends";
  const model::Pod& pod = *cluster.Find<model::Pod>(wrong.ns, wrong.name);
  if (service.publish_not_ready || service.external_name || pod.meta.deleting()) return "";
  return pod.ready.holds() ? "may send it traffic" : "sends it no traffic";
}

}  // namespace

model::Descriptor DescribeService() {
  return Describe<Service>({.read = ReadService,
                            .captured = R"({
  "spec": {
    "type": 1, "selector": 1, "clusterIP": 1, "ipFamilies": 1, "publishNotReadyAddresses": 1,
    "allocateLoadBalancerNodePorts": 1, "ports": "port"},
  "status": {"loadBalancer": {"ingress": {}}}})",
                            .shape = Shape{.parts = Shape::Parts::kSpec,
                                           .marks = {"spec.clusterIP", "spec.externalName"}}},
                           {.edges = Edges{{Relation::kSelects, model::Pod::kKind},
                                           {Relation::kNamesake, Endpoints::kKind, Role::kPart},
                                           {.relation = Relation::kNamedBy,
                                            .to = EndpointSlice::kKind,
                                            .role = Role::kPart,
                                            .label = "kubernetes.io/service-name"},
                                           {.relation = Relation::kOwnLookup,
                                            .to = model::Pod::kKind,
                                            .role = Role::kFact,
                                            .down = ListedPods,
                                            .up = ServicesWithLeftoverSlices}},
                            .rules = Rules{},
                            .judge = JudgeBackends,
                            .explain = ExplainService,
                            .standing = StandingOfService,
                            .nudges = NudgesOfBackends,
                            .effect = EffectOnService});
}

model::Descriptor DescribeEndpoints() {
  return Describe<Endpoints>(
      {.read = ReadEndpoints,
       .captured =
           R"({"subsets": {"addresses": "address", "notReadyAddresses": "address", "ports": "port"}})",
       .shape = Shape{.last_field = "subsets.ports.protocol", .marks = {"subsets"}}},
      {.edges = Edges{},
       .rules =
           Rules{{rule::kEndpointsWrong, "An Endpoints object does not match the Service's pods"}},
       .judge = JudgeBackends,
       .explain = kExplainBackends,
       .standing = kOnceItExists,
       .nudges = NudgesOfBackends,
       .effect = kNoEffect});
}

model::Descriptor DescribeEndpointSlice() {
  return Describe<EndpointSlice>(
      {.read = ReadEndpointSlice,
       .captured = R"({
  "addressType": 1, "ports": "port",
  "endpoints": {"addresses": 1, "conditions": 1, "targetRef": "target"}})",
       .shape = Shape{.last_field = "ports.protocol", .marks = {"addressType"}}},
      {.edges = Edges{},
       .rules =
           Rules{{rule::kEndpointSliceWrong, "An EndpointSlice does not match the Service's pods"},
                 {rule::kEndpointSliceMirrorWrong,
                  "A mirrored EndpointSlice does not match its Endpoints"},
                 {rule::kEndpointSliceLeftover, "A slice that nothing maintains offers a dead pod",
                  kNoNudgeHelps}},
       .judge = JudgeBackends,
       .explain = kExplainBackends,
       .standing = kOnceItExists,
       .nudges = NudgesOfBackends,
       .effect = kNoEffect});
}

}  // namespace truestatus::kinds
