#include "kinds/service/service.h"

#include "status/pod.h"

namespace truestatus::kinds {
namespace {

std::optional<int32_t> FindNamedPort(const model::Pod& pod, const ServicePort& wanted,
                                     model::ContainerRole role) {
  for (const model::ContainerSpec& container : pod.spec->containers) {
    if (container.role != role) continue;
    for (const model::Port& port : container.named_ports) {
      if (port.name == wanted.target_name && port.protocol == wanted.protocol) return port.number;
    }
  }
  return std::nullopt;
}

// The releases from which each controller looks for a named port in sidecars too.
constexpr int kEndpointsReadSidecarsFrom = 32;
constexpr int kSlicesReadSidecarsFrom = 33;

std::optional<int32_t> FindPort(const model::Pod& pod, const ServicePort& port,
                                const status::Facts& facts, int sidecars_from) {
  if (port.target_name.empty()) return port.target_number;
  const std::optional<int32_t> number = FindNamedPort(pod, port, model::ContainerRole::kRegular);
  if (number || facts.minor.value_or(sidecars_from) < sidecars_from) return number;
  return FindNamedPort(pod, port, model::ContainerRole::kSidecar);
}

std::vector<model::Port> ResolvePorts(const model::Pod& pod, const Service& service,
                                      const status::Facts& facts, int sidecars_from) {
  std::vector<model::Port> ports;
  for (const ServicePort& port : service.ports) {
    if (const std::optional<int32_t> number = FindPort(pod, port, facts, sidecars_from))
      ports.push_back({port.name, port.protocol, *number});
  }
  return ports;
}

// A Service from before dual stack names no family, and takes the pod's.
std::vector<IpFamily> FamiliesFor(const model::Pod& pod, const Service& service) {
  if (!service.families.empty()) return service.families;
  return {pod.ipv4.empty() ? IpFamily::kV6 : IpFamily::kV4};
}

const model::Symbol& AddressIn(const model::Pod& pod, IpFamily family) {
  return family == IpFamily::kV6 ? pod.ipv6 : pod.ipv4;
}

// Adds the pod's entries, one for each of `families` in which it has an address.
status::Share AddBackends(WantedBackend entry, std::span<const IpFamily> families,
                          std::vector<WantedBackend>& wanted) {
  const model::Pod& pod = *entry.pod;
  const size_t before = wanted.size();
  entry.backend.pod_name = pod.meta.name;
  entry.backend.pod_uid = pod.meta.uid;
  for (const IpFamily family : families) {
    entry.family = family;
    entry.backend.ip = AddressIn(pod, family);
    if (!entry.backend.ip.empty()) wanted.push_back(entry);
  }
  if (wanted.size() == before) return {&pod, 0, status::Shortfall::kNoAddress};
  if (entry.backend.ready) return {&pod, status::kTotal | status::kReady};
  return {&pod, status::kTotal,
          pod.meta.deleting() ? status::Shortfall::kTerminating : status::Shortfall::kNotReady};
}

status::Share AddToEndpoints(const model::Pod& pod, const Service& service,
                             const status::Facts& facts, std::vector<WantedBackend>& wanted) {
  if (pod.meta.deleting() && !service.publish_not_ready)
    return {&pod, 0, status::Shortfall::kTerminating};
  WantedBackend entry{.pod = &pod,
                      .ports = ResolvePorts(pod, service, facts, kEndpointsReadSidecarsFrom)};
  if (entry.ports.empty() && !(service.ports.empty() && service.headless)) {
    return {&pod, 0, status::Shortfall::kNoPort};
  }
  entry.backend.ready = service.publish_not_ready || status::ReadinessOf(pod, facts).ready;
  const IpFamily first = FamiliesFor(pod, service).front();
  return AddBackends(std::move(entry), {&first, 1}, wanted);
}

status::Share AddToSlices(const model::Pod& pod, const Service& service, const status::Facts& facts,
                          std::vector<WantedBackend>& wanted) {
  const bool node_gone =
      facts.cluster.FindNode(pod.node) == nullptr && facts.Proves(model::Node::kKind, {});
  if (node_gone && !service.publish_not_ready) return {&pod, 0, status::Shortfall::kNodeGone};
  WantedBackend entry{.pod = &pod,
                      .ports = ResolvePorts(pod, service, facts, kSlicesReadSidecarsFrom)};
  const bool serving = status::ReadinessOf(pod, facts).ready;
  entry.backend.serving = model::TruthOf(serving);
  entry.backend.terminating = model::TruthOf(pod.meta.deleting());
  entry.backend.ready = service.publish_not_ready || (serving && !pod.meta.deleting());
  return AddBackends(std::move(entry), FamiliesFor(pod, service), wanted);
}

template <typename Add>
BackendRecount RecountBackends(const Service& service, const status::Facts& facts, Add add) {
  BackendRecount recount;
  if (!HasManagedBackends(service)) return recount;
  // Up to 1.24, whether a pod that has ended stays listed turns on its restart policy.
  const bool may_list_ended = facts.minor.value_or(25) < 25;
  for (const model::Pod* pod : facts.cluster.PodsMatching(service.meta.ns, service.selector)) {
    if (!pod->terminal()) {
      recount.pods.push_back(add(*pod, service, facts, recount.status));
      continue;
    }
    recount.pods.push_back({pod, 0, status::Shortfall::kEnded});
    if (may_list_ended) add(*pod, service, facts, recount.status);
  }
  return recount;
}

}  // namespace

bool HasTargetPort(const model::Pod& pod, const ServicePort& port, const status::Facts& facts) {
  return FindPort(pod, port, facts, kSlicesReadSidecarsFrom).has_value();
}

bool HasManagedBackends(const Service& service) {
  return !service.selector.absent && !service.external_name;
}

BackendRecount RecountEndpoints(const Service& service, const status::Facts& facts) {
  return RecountBackends(service, facts, AddToEndpoints);
}

BackendRecount RecountSlices(const Service& service, const status::Facts& facts) {
  return RecountBackends(service, facts, AddToSlices);
}

}  // namespace truestatus::kinds
