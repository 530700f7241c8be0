#include "decode/fields.h"

namespace truestatus::decode {
namespace {

model::IpFamily ReadFamily(const Value& family) {
  using enum model::IpFamily;
  return Choose(family, {{"IPv4", kV4}, {"IPv6", kV6}}, kOther);
}

model::ServicePort ReadServicePort(const Value& port) {
  model::ServicePort result{port["name"].Name(), ReadProtocol(port["protocol"])};
  const Value target = port["targetPort"];
  if (target.is_text()) {
    result.target_name = target.Name();
  } else {
    result.target_number = target.Count();
  }
  if (result.target_name.empty() && result.target_number == 0) {
    result.target_number = port["port"].Count();
  }
  return result;
}

model::Port ReadEndpointPort(const Value& port) {
  return {port["name"].Name(), ReadProtocol(port["protocol"]), port["port"].Count()};
}

model::Backend BackendFor(const Value& target) {
  if (target["kind"].Text() != "Pod") return {};
  const std::string_view name = target["name"].Text();
  const std::string_view uid = target["uid"].Text();
  model::Symbol::Expect(uid);
  return {.pod_name = model::Symbol(name), .pod_uid = model::Symbol(uid)};
}

model::BackendGroup ReadSubset(const Value& subset) {
  model::BackendGroup group{subset["ports"].Map(ReadEndpointPort)};
  group.backends.reserve(subset["addresses"].size() + subset["notReadyAddresses"].size());
  for (const bool ready : {true, false}) {
    subset[ready ? "addresses" : "notReadyAddresses"].ForEach([&](const Value& address) {
      const Value ip = address["ip"];
      model::Symbol::Expect(ip.PeekText());
      model::Backend& backend = group.backends.emplace_back(BackendFor(address["targetRef"]));
      backend.ip = ReadAddress(ip);
      backend.ready = ready;
    });
  }
  return group;
}

model::Backend ReadSliceEndpoint(const Value& endpoint) {
  const Value addresses = endpoint["addresses"];
  addresses.ForEach([](const Value& address) { model::Symbol::Expect(address.PeekText()); });
  model::Backend backend = BackendFor(endpoint["targetRef"]);
  addresses.ForEach([&](const Value& address) {
    if (backend.ip.empty()) backend.ip = ReadAddress(address);
  });
  const Value conditions = endpoint["conditions"];
  backend.ready = conditions["ready"].Flag(true);
  backend.serving = ReadOptionalFlag(conditions["serving"]);
  backend.terminating = ReadOptionalFlag(conditions["terminating"]);
  return backend;
}

}  // namespace

void ReadFields(const Value& object, model::Service& service) {
  const Value spec = object["spec"];
  service.selector.match_labels = ReadLabels(spec["selector"]);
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
    service.families = {is_v6 ? model::IpFamily::kV6 : model::IpFamily::kV4};
  }
  service.ports = spec["ports"].Map(ReadServicePort);
}

void ReadFields(const Value& object, model::Endpoints& endpoints) {
  endpoints.subsets = object["subsets"].Map(ReadSubset);
  endpoints.leader_lock = static_cast<bool>(
      object["metadata"]["annotations"]["control-plane.alpha.kubernetes.io/leader"]);
}

void ReadFields(const Value& object, model::EndpointSlice& slice) {
  slice.family = ReadFamily(object["addressType"]);
  slice.group = {object["ports"].Map(ReadEndpointPort), object["endpoints"].Map(ReadSliceEndpoint)};
}

}  // namespace truestatus::decode
