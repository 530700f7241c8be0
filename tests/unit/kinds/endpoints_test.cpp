#include "kinds/service/service.h"

#include <gtest/gtest.h>

#include "support/objects.h"

namespace truestatus::kinds {
namespace {

using kinds::Service;
using model::Pod;

// One letter an entry: r for ready, n for not.
std::string Letters(const BackendRecount& recount) {
  std::string letters;
  for (const WantedBackend& entry : recount.status) letters += entry.backend.ready ? 'r' : 'n';
  return letters;
}

TEST(RecountBackendsTest, EndpointsAndSlicesEachHaveTheirOwnRules) {
  const struct {
    const char* name;
    void (*change)(Pod&, Service&);
    const char* endpoints;
    const char* slices;
  } cases[] = {
      {"unready", [](Pod& pod, Service&) { SetReadiness(pod, false); }, "n", "n"},
      {"ended", [](Pod& pod, Service&) { End(pod, model::Phase::kFailed); }, "", ""},
      {"no address", [](Pod& pod, Service&) { pod.ipv4 = {}; }, "", ""},
      {"terminating", [](Pod& pod, Service&) { pod.meta.deleted = kNow; }, "", "n"},
      {"node gone", [](Pod& pod, Service&) { pod.node = Symbol("gone"); }, "r", ""},
      {"published",
       [](Pod& pod, Service& service) {
         pod.meta.deleted = kNow;
         service.publish_not_ready = true;
       },
       "r", "r"},
      {"no such port",
       [](Pod&, Service& service) { service.ports[0].target_name = Symbol("http"); }, "", "r"},
      {"dual stack",
       [](Pod& pod, Service& service) {
         pod.ipv6 = Symbol("2001:db8::1");
         service.families = {kinds::IpFamily::kV6, kinds::IpFamily::kV4};
       },
       "r", "rr"},
      {"an ExternalName", [](Pod&, Service& service) { service.external_name = true; }, "", ""},
  };
  for (const auto& want : cases) {
    auto service = WorkloadNamed<Service>("web", "web");
    service.ports = {{.protocol = Symbol("TCP"), .target_number = 8080}};
    Pod pod = ReadyPod("a", {{"app", "web"}});
    want.change(pod, service);
    const model::Cluster cluster = ClusterOf(ReadyNode("node-1"), pod);
    EXPECT_EQ(Letters(RecountEndpoints(service, {cluster, kNow})), want.endpoints) << want.name;
    EXPECT_EQ(Letters(RecountSlices(service, {cluster, kNow})), want.slices) << want.name;
  }
}

TEST(RecountBackendsTest, EachControllerLearnedOfSidecarPortsInItsOwnRelease) {
  auto service = WorkloadNamed<Service>("web", "web");
  service.ports = {{.protocol = Symbol("TCP"), .target_name = Symbol("http")}};
  Pod pod = ReadyPod("a", {{"app", "web"}});
  pod.spec = std::make_shared<model::PodSpec>(
      model::PodSpec{{{.role = model::ContainerRole::kSidecar,
                       .named_ports = {{Symbol("http"), Symbol("TCP"), 80}}}}});
  const model::Cluster cluster = ClusterOf(ReadyNode("node-1"), pod);
  const auto in_release = [&](int minor) {
    return status::Facts{cluster, kNow, status::View::kReported, minor};
  };
  EXPECT_EQ(Letters(RecountEndpoints(service, in_release(31))), "");
  EXPECT_EQ(Letters(RecountEndpoints(service, in_release(32))), "r");
  EXPECT_EQ(RecountSlices(service, in_release(32)).status.at(0).ports.size(), 0);
  EXPECT_EQ(RecountSlices(service, in_release(33)).status.at(0).ports.size(), 1);
}

}  // namespace
}  // namespace truestatus::kinds
