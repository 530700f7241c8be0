#include "decode/fields.h"
#include "kinds/describe.h"
#include "kinds/service/service.h"

namespace truestatus::kinds {
namespace {

IpFamily ReadFamily(const Value& family) {
  using enum IpFamily;
  return decode::Choose(family, {{"IPv4", kV4}, {"IPv6", kV6}}, kOther);
}

ServicePort ReadServicePort(const Value& port) {
  ServicePort result{port["name"].Name(), decode::ReadProtocol(port["protocol"])};
  result.number = port["port"].Count();
  const Value target = port["targetPort"];
  if (target.is_text()) {
    result.target_name = target.Name();
  } else {
    result.target_number = target.Count();
  }
  if (result.target_name.empty() && result.target_number == 0) {
    result.target_number = result.number;
  }
  return result;
}

model::Port ReadEndpointPort(const Value& port) {
  return {port["name"].Name(), decode::ReadProtocol(port["protocol"]), port["port"].Count()};
}

Backend BackendFor(const Value& target) {
  if (target["kind"].Text() != "Pod") return {};
  return {.pod_name = model::Symbol(target["name"].Text()),
          .pod_uid = model::Symbol(target["uid"].Text())};
}

BackendGroup ReadSubset(const Value& subset) {
  BackendGroup group{subset["ports"].Map(ReadEndpointPort)};
  group.backends.reserve(subset["addresses"].size() + subset["notReadyAddresses"].size());
  for (const bool ready : {true, false}) {
    subset[ready ? "addresses" : "notReadyAddresses"].ForEach([&](const Value& address) {
      Backend& backend = group.backends.emplace_back(BackendFor(address["targetRef"]));
      backend.ip = decode::ReadAddress(address["ip"]);
      backend.ready = ready;
    });
  }
  return group;
}

Backend ReadSliceEndpoint(const Value& endpoint) {
  Backend backend = BackendFor(endpoint["targetRef"]);
  endpoint["addresses"].ForEach([&](const Value& address) {
    if (backend.ip.empty()) backend.ip = decode::ReadAddress(address);
  });
  const Value conditions = endpoint["conditions"];
  backend.ready = conditions["ready"].Flag(true);
  backend.serving = decode::ReadOptionalFlag(conditions["serving"]);
  backend.terminating = decode::ReadOptionalFlag(conditions["terminating"]);
  return backend;
}

}  // namespace

void ReadService(const Value& object, Service& service) {
  const Value spec = object["spec"];
  service.selector.match_labels = decode::ReadLabels(spec["selector"]);
  service.selector.absent = service.selector.match_labels.empty();
  service.external_name = spec["type"].Text() == "ExternalName";
  const std::string_view cluster_ip = spec["clusterIP"].Text();
  service.headless = cluster_ip == "None";
  service.publish_not_ready = spec["publishNotReadyAddresses"].Flag();
  service.families = spec["ipFamilies"].Map(ReadFamily);
  const bool has_address =
      !cluster_ip.empty() && !service.headless && !model::IsRedacted(cluster_ip);
  if (service.families.empty() && has_address) {
    const bool is_v6 = cluster_ip.find(':') != std::string_view::npos;
    service.families = {is_v6 ? IpFamily::kV6 : IpFamily::kV4};
  }
  service.ports = spec["ports"].Map(ReadServicePort);
  service.load_balancer = spec["type"].Text() == "LoadBalancer";
  if (const Value status = object.Peek("status")) {
    service.has_address = model::TruthOf(status.Peek("loadBalancer").Peek("ingress").size() > 0);
  }
  if (!service.load_balancer && spec["type"].Text() != "NodePort") return;
  const bool one_for_each =
      !service.load_balancer || spec["allocateLoadBalancerNodePorts"].Flag(true);
  spec["ports"].ForEach([&](const Value& port) {
    if (one_for_each || port["nodePort"].Count() != 0) ++service.node_ports;
  });
}

void ReadEndpoints(const Value& object, Endpoints& endpoints) {
  endpoints.subsets = object["subsets"].Map(ReadSubset);
  endpoints.leader_lock = static_cast<bool>(
      object["metadata"]["annotations"]["control-plane.alpha.kubernetes.io/leader"]);
}

void ReadEndpointSlice(const Value& object, EndpointSlice& slice) {
  slice.family = ReadFamily(object["addressType"]);
  slice.group = {object["ports"].Map(ReadEndpointPort), object["endpoints"].Map(ReadSliceEndpoint)};
}

}  // namespace truestatus::kinds
