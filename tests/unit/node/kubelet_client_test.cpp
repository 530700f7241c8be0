#include <gtest/gtest.h>

#include "node/kubelet.h"

namespace truestatus::node {
namespace {

// Nothing is connected to.
kube::Server KubeletBeside(const kube::Server& api_server, const KubeletOptions& options) {
  const auto connect = [&] { return kube::Client::Create({.server = api_server}); };
  return KubeletClient(options, connect).value().config().server;
}

TEST(KubeletClientTest, SkipsVerificationOnlyWhereTheUserHasSaid) {
  const kube::Server unverified{.url = "https://api", .insecure = true};
  EXPECT_FALSE(KubeletBeside(unverified, {}).insecure);
  EXPECT_TRUE(KubeletBeside(unverified, {.url = "https://node-1:10250"}).insecure);
  EXPECT_TRUE(KubeletBeside(unverified, {.insecure = true}).insecure);
}

TEST(KubeletClientTest, FollowsTheClustersAuthorityWhenItIsRotated) {
  const kube::Server verified{.url = "https://api", .ca_pem = "old", .ca_file = "ca.crt"};
  EXPECT_EQ(KubeletBeside(verified, {}).ca_file, "ca.crt");
}

}  // namespace
}  // namespace truestatus::node
