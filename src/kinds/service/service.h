#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "explain/standing.h"
#include "model/descriptor.h"
#include "model/meta.h"
#include "status/facts.h"

// A Service has no status of its own: its Endpoints and slices are that.
namespace truestatus::kinds {

enum class IpFamily : uint8_t { kV4, kV6, kOther };

struct ServicePort {
  model::Symbol name;
  model::Symbol protocol;     // "TCP" where the object leaves it out.
  model::Symbol target_name;  // If targetPort is a name.
  int32_t target_number = 0;  // Else targetPort, or `port` where that is absent.
  int32_t number = 0;
};

struct Service {
  static constexpr model::KindInfo kInfo{.name = "Service",
                                         .api_version = "v1",
                                         .plural = "services",
                                         .short_name = "svc",
                                         .in_category_all = true};
  static constexpr model::Kind kKind{kInfo};

  model::Meta meta;
  model::Selector selector{.absent = true};  // An empty one is absent too.
  bool external_name = false;
  bool headless = false;
  bool publish_not_ready = false;
  std::vector<IpFamily> families;  // From ipFamilies, else from clusterIP; may be empty.
  std::vector<ServicePort> ports;
  bool load_balancer = false;
  model::Truth has_address = model::Truth::kAbsent;  // Its load balancer has one.
  int32_t node_ports = 0;                            // As a quota counts them.
};

struct Backend {
  model::Symbol ip;  // The first address. IPv6 in canonical form.
  // From a targetRef of kind Pod.
  model::Symbol pod_name;
  model::Symbol pod_uid;
  bool ready = true;
  model::Truth serving = model::Truth::kAbsent;      // Slices only.
  model::Truth terminating = model::Truth::kAbsent;  // Slices only.

  const model::Symbol& name() const { return pod_name.empty() ? ip : pod_name; }
};

// Backends that share their ports: a slice, or one subset of an Endpoints.
struct BackendGroup {
  std::vector<model::Port> ports;
  std::vector<Backend> backends;
};

struct Endpoints {
  static constexpr model::KindInfo kInfo{
      .name = "Endpoints", .api_version = "v1", .plural = "endpoints", .short_name = "ep"};
  static constexpr model::Kind kKind{kInfo};

  model::Meta meta;
  std::vector<BackendGroup> subsets;
  bool leader_lock = false;  // It has the annotation control-plane.alpha.kubernetes.io/leader.
};

struct EndpointSlice {
  static constexpr model::KindInfo kInfo{
      .name = "EndpointSlice", .api_version = "discovery.k8s.io/v1", .plural = "endpointslices"};
  static constexpr model::Kind kKind{kInfo};

  model::Meta meta;
  IpFamily family = IpFamily::kV4;
  BackendGroup group;

  std::string_view service_name() const { return meta.labels["kubernetes.io/service-name"]; }
  model::Named named() const { return {meta.ns, service_name()}; }
  std::string_view manager() const { return meta.labels["endpointslice.kubernetes.io/managed-by"]; }
};

namespace rule {
inline constexpr std::string_view kEndpointsWrong = "endpoints-wrong";
inline constexpr std::string_view kEndpointSliceWrong = "endpointslice-wrong";
inline constexpr std::string_view kEndpointSliceMirrorWrong = "endpointslice-mirror-wrong";
inline constexpr std::string_view kEndpointSliceLeftover = "endpointslice-leftover";
}  // namespace rule

// One entry that a Service's Endpoints or slices should hold.
struct WantedBackend {
  const model::Pod* pod = nullptr;
  IpFamily family = IpFamily::kV4;
  Backend backend;
  std::vector<model::Port> ports;

  // An old controller may keep a pod that has ended. If it does, the entry must be right.
  bool optional() const { return pod->terminal(); }
};

using BackendRecount = status::Recount<std::vector<WantedBackend>>;

// Whether the two controllers keep this Service's backends.
bool HasManagedBackends(const Service& service);
// Whether the slices, which route the traffic, would give the pod this port.
bool HasTargetPort(const model::Pod& pod, const ServicePort& port, const status::Facts& facts);

BackendRecount RecountEndpoints(const Service& service, const status::Facts& facts);
BackendRecount RecountSlices(const Service& service, const status::Facts& facts);

bool IsControllersSlice(const EndpointSlice* slice);

void ReadService(const decode::Value& object, Service& service);
void ReadEndpoints(const decode::Value& object, Endpoints& endpoints);
void ReadEndpointSlice(const decode::Value& object, EndpointSlice& slice);

// These two begin their own objects: Endpoints and slices. The Service need not exist.
void JudgeBackends(const model::ObjectKey& service, verify::Inquiry& inquiry);
void JudgeSelectorless(const Service& service, verify::Inquiry& inquiry);

explain::Standing StandingOfService(explain::TreeBuilder& builder, const Service& service);

explain::TreeNode ExplainService(explain::TreeBuilder& builder, const Service& service);
explain::TreeNode ExplainBackends(explain::TreeBuilder& builder,
                                  const model::ObjectKey& endpoints_or_slice);

}  // namespace truestatus::kinds
