#include "live/servers.h"

#include <gmock/gmock.h>

namespace truestatus::live {
namespace {

TEST(AddressInTest, TakesOnlyAHostAndAPort) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"https://10.0.0.2:6443", "10.0.0.2:6443"},
      {"https://master-1/", "master-1:443"},
      {"10.0.0.2:6443", "10.0.0.2:6443"},
      {"https://[fd00::2]:6443", "[fd00::2]:6443"},
      {"[fd00::2]", "[fd00::2]:443"},
      {"", "refused"},
      {"fd00::2", "refused"},
      {"https://[fd00::2", "refused"},
      {"http://10.0.0.2:6443", "refused"},
      {"https://10.0.0.2:6443/api", "refused"},
      {"https://10.0.0.2:65536", "refused"},
      {"https://10.0.0.2:0", "refused"},
      {"https://10.0.0.2?x", "refused"},
  };
  for (const auto& [url, address] : cases) {
    EXPECT_EQ(AddressIn(url).value_or("refused"), address) << url;
  }
}

TEST(AddressInTest, DoesNotRepeatAPassword) {
  const Result<std::string> address = AddressIn("https://admin:hunter2@10.0.0.2:6443");
  ASSERT_FALSE(address);
  EXPECT_THAT(Describe(address.error()), testing::Not(testing::HasSubstr("hunter2")));
}

}  // namespace
}  // namespace truestatus::live
