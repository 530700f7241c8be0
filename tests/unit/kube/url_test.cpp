#include "kube/url.h"

#include <gtest/gtest.h>

#include "kinds/deployment/deployment.h"
#include "kube/resource.h"

namespace truestatus::kube {
namespace {

TEST(ProxyForTest, FollowsGoOnNoProxy) {
  const struct {
    std::string server;
    std::string no_proxy;
    bool proxied;
  } cases[] = {
      {"api.example.test", "", true},
      {"localhost:6443", "", false},
      {"127.0.0.2", "", false},
      {"[::1]:6443", "", false},
      {"api.example.test", "*", false},
      {"api.example.test", "other, Example.test", false},
      {"api.notexample.test", "example.test", true},
      {"example.test", ".example.test", true},
      {"api.example.test", "*.example.test", false},
      {"api.example.test", "example.test:443", false},
      {"api.example.test:6443", "example.test:443", true},
      {"10.96.0.1", "10.96.0.0/12", false},
      {"10.112.0.1", "10.96.0.0/12", true},
      {"10.96.0.1", "10.96.0.0/99", true},
      {"10.96.0.1", "0.1", true},
      {"10.96.0.1:6443", "10.96.0.1:6443", false},
      {"[fd00::1]", "fd00::/8", false},
      {"http://api.example.test", "", false},
  };
  for (const auto& want : cases) {
    const Environment environment{{{"https_proxy", "p"}, {"NO_PROXY", want.no_proxy}}};
    EXPECT_EQ(ProxyFor(ParseUrl(want.server).value_or(Url{}), environment), want.proxied ? "p" : "")
        << want.server << " with NO_PROXY=" << want.no_proxy;
  }
}

TEST(ResourceTest, BuildsPathsThatANameCannotLeave) {
  const Resource deployments = ResourceOf(kinds::Deployment::kKind);
  EXPECT_EQ(deployments.Name(), "deployments.apps");
  EXPECT_EQ(deployments.Path(), "/apis/apps/v1/deployments");
  EXPECT_EQ(deployments.Path("a", "b", "status"),
            "/apis/apps/v1/namespaces/a/deployments/b/status");
  EXPECT_EQ(deployments.Path("..", "x/y?z"),
            "/apis/apps/v1/namespaces/%2E%2E/deployments/x%2Fy%3Fz");
  EXPECT_EQ(ResourceOf(model::Node::kKind).Path("ignored", "n"), "/api/v1/nodes/n");
}

}  // namespace
}  // namespace truestatus::kube
