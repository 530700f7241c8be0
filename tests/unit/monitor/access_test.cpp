#include "monitor/pages.h"

#include <gmock/gmock.h>

namespace truestatus::monitor {
namespace {

TEST(NamesOnlyOnLoopbackTest, NeitherAReasonNorANewPageTellsANameToOthers) {
  const serve::Handler telling = [](const serve::Request&) {
    return serve::Reply(503, "a fresh read of pod/payroll differs");
  };
  const serve::Routes routes =
      NamesOnlyOnLoopback({{"/readyz", telling}, {"/report", telling}, {"/new", telling}});
  for (const auto& [route, handler] : routes) {
    EXPECT_THAT(*handler({.on_loopback = true}).body, testing::HasSubstr("payroll")) << route;
    const serve::Response from_afar = handler({});
    EXPECT_THAT(*from_afar.body, testing::Not(testing::HasSubstr("payroll"))) << route;
    EXPECT_EQ(from_afar.status, route == "/readyz" ? 503 : 403) << route;
  }
}

}  // namespace
}  // namespace truestatus::monitor
