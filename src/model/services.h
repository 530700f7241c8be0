#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "model/meta.h"
#include "model/pod.h"

namespace truestatus::model {

enum class IpFamily : uint8_t { kV4, kV6, kOther };

struct ServicePort {
  Symbol name;
  Symbol protocol;            // "TCP" where the object leaves it out.
  Symbol target_name;         // If targetPort is a name.
  int32_t target_number = 0;  // Else targetPort, or `port` where that is absent.
};

struct Service {
  static constexpr Kind kKind = Kind::kService;

  Meta meta;
  Selector selector{.absent = true};  // An empty one is absent too.
  bool external_name = false;
  bool headless = false;
  bool publish_not_ready = false;
  std::vector<IpFamily> families;  // From ipFamilies, else from clusterIP; may be empty.
  std::vector<ServicePort> ports;
};

struct Backend {
  Symbol ip;  // The first address. IPv6 in canonical form.
  // From a targetRef of kind Pod.
  Symbol pod_name;
  Symbol pod_uid;
  bool ready = true;
  Truth serving = Truth::kAbsent;      // Slices only.
  Truth terminating = Truth::kAbsent;  // Slices only.
};

// Backends that share their ports: a slice, or one subset of an Endpoints.
struct BackendGroup {
  std::vector<Port> ports;
  std::vector<Backend> backends;
};

struct Endpoints {
  static constexpr Kind kKind = Kind::kEndpoints;

  Meta meta;
  std::vector<BackendGroup> subsets;
  bool leader_lock = false;  // It has the annotation control-plane.alpha.kubernetes.io/leader.
};

struct EndpointSlice {
  static constexpr Kind kKind = Kind::kEndpointSlice;

  Meta meta;
  IpFamily family = IpFamily::kV4;
  BackendGroup group;

  std::string_view service_name() const { return meta.labels["kubernetes.io/service-name"]; }
  std::string_view manager() const { return meta.labels["endpointslice.kubernetes.io/managed-by"]; }
};

}  // namespace truestatus::model
