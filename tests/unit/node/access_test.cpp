#include "node/access.h"

#include <gtest/gtest.h>

#include "node/samples.h"

namespace truestatus::node {
namespace {

// The API server knows the token "good", and lets its owner read while `allowed_`.
class GatekeeperTest : public ::testing::Test {
 protected:
  std::optional<ErrorCode> Refusal(std::string token, Seconds after) {
    const Result<> verdict =
        gatekeeper_.Admit({.path = "/metrics", .bearer_token = std::move(token)}, kStart + after);
    return verdict ? std::nullopt : std::optional(verdict.error().code);
  }

  bool allowed_ = true;
  std::optional<ErrorCode> failure_;
  int reviews_ = 0;
  Gatekeeper gatekeeper_{
      "n1", [this](auto, auto, const Json& spec) -> Result<Json> {
        ++reviews_;
        if (failure_) return Fail({*failure_});
        const bool known = StringAt(spec, {"token"}) == "good";
        return Json{{"status", {{"authenticated", known}, {"allowed", allowed_}}}};
      }};
};

TEST_F(GatekeeperTest, CachesAGrantAndThenNoticesItsEnd) {
  EXPECT_EQ(Refusal("", Seconds{0}), ErrorCode::kUnauthorized);
  EXPECT_EQ(Refusal("good", Seconds{0}), std::nullopt);
  allowed_ = false;
  EXPECT_EQ(Refusal("good", Seconds{119}), std::nullopt);
  EXPECT_EQ(reviews_, 2);
  EXPECT_EQ(Refusal("good", Seconds{120}), ErrorCode::kForbidden);
  failure_ = ErrorCode::kUnreachable;
  EXPECT_EQ(Refusal("good", Seconds{600}), ErrorCode::kUnreachable);
}

TEST_F(GatekeeperTest, OnlyKnownCallersGetThroughAnOutageAndNotForEver) {
  EXPECT_EQ(Refusal("good", Seconds{0}), std::nullopt);
  for (int flood = 0; flood < 1100; ++flood) {
    ASSERT_EQ(Refusal(std::to_string(flood), Seconds{1}), ErrorCode::kUnauthorized);
  }
  failure_ = ErrorCode::kForbidden;  // Of our own request.
  EXPECT_EQ(Refusal("good", std::chrono::hours(11)), std::nullopt);
  EXPECT_EQ(Refusal("other", std::chrono::hours(11)), ErrorCode::kUnreachable);
  EXPECT_EQ(Refusal("good", std::chrono::hours(12)), ErrorCode::kUnreachable);
}

TEST(RelayedTokenTest, CountsOnlyForEvidenceAndOnlyIfItWasMadeForAgents) {
  Gatekeeper gatekeeper("n1", [](auto, auto, const Json& spec) -> Result<Json> {
    Json status = {{"authenticated", true}, {"allowed", true}};
    if (StringAt(spec, {"token"}) == "for agents") {
      status["audiences"] = At(spec, {"audiences"});
    }
    return Json{{"status", status}};
  });
  EXPECT_TRUE(gatekeeper.Admit({.path = "/evidence", .relayed_token = "for agents"}, kStart));
  EXPECT_FALSE(gatekeeper.Admit({.path = "/pods", .relayed_token = "for agents"}, kStart));
  EXPECT_TRUE(gatekeeper.Admit({.path = "/evidence", .bearer_token = "a user's"}, kStart));
  EXPECT_FALSE(gatekeeper.Admit({.path = "/evidence", .relayed_token = "a user's"}, kStart));
}

}  // namespace
}  // namespace truestatus::node
