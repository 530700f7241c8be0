#include <gmock/gmock.h>

#include <set>

#include "kube/backoff.h"
#include "kube/failure.h"
#include "kube/retry.h"
#include "kube/secrets.h"

namespace truestatus::kube {
namespace {

std::string StatusSaying(const std::string& message) {
  return R"({"kind": "Status", "message": ")" + message + "\"}";
}

TEST(RetryDelayTest, RepeatsOnlyWhatIsSafeAndUseful) {
  const Request get;
  const Request patch{.method = "PATCH"};
  const Outcome busy{.response = {429, "", Seconds{7}}};
  const Outcome behind{.response = {504, "ResourceVersionTooLarge", Seconds{1}}};
  const struct {
    std::string_view name;
    Request request;
    Outcome outcome;
    int tries;
    std::optional<Duration> delay;
  } cases[] = {
      {"as long as it asks", patch, busy, 9, Seconds{7}},
      {"not for ever", get, busy, 10, std::nullopt},
      {"not if told not to", {.retry = false}, busy, 1, std::nullopt},
      {"a 429 that names no time", get, {.response = {429}}, 1, Seconds{1}},
      {"longer after each 429", get, {.response = {429, "", Seconds{0}}}, 4, Seconds{2}},
      {"not for an hour", get, {.response = {429, "", Seconds{3600}}}, 1, std::nullopt},
      {"a plain 500", get, {.response = {500}}, 1, std::nullopt},
      {"a cache that is behind", get, behind, 1, Seconds{1}},
      {"but not for a later page", {.query = {{"continue", "x"}}}, behind, 1, std::nullopt},
      {"a broken read", get, {.mishap = Mishap::kBroken}, 2, Duration{500}},
      {"a broken write", patch, {.mishap = Mishap::kBroken}, 1, std::nullopt},
      {"a write that timed out in the server",
       patch,
       {.response = {504, "", Seconds{1}}},
       1,
       std::nullopt},
      {"a body half taken", get, {.mishap = Mishap::kBroken, .delivered = true}, 1, std::nullopt},
      {"a timeout", get, {.mishap = Mishap::kSilent}, 1, std::nullopt},
  };
  for (const auto& want : cases) {
    EXPECT_EQ(RetryDelay(want.request, want.outcome, want.tries), want.delay) << want.name;
  }
}

TEST(BackoffTest, DoublesUpToItsLongestAndIsNeverCutShortByJitter) {
  constexpr Backoff kBackoff{Duration{800}, Seconds{30}};
  EXPECT_EQ(kBackoff.After(0), Duration{800});
  EXPECT_EQ(kBackoff.After(5), Duration{25600});
  EXPECT_EQ(kBackoff.After(1000), Seconds{30});
  std::set<Duration> pauses;
  for (int draw = 0; draw < 50; ++draw) pauses.insert(Jittered(Seconds{10}));
  EXPECT_GT(pauses.size(), 10);
  EXPECT_GE(*pauses.begin(), Seconds{10});
  EXPECT_LE(*pauses.rbegin(), Seconds{15});
}

TEST(HoldsTest, RepeatsARefusalForAsLongAsItAsked) {
  const Instant start;
  Holds holds;
  holds.Note("busy", {429, "slow down", Seconds{5}}, start);
  holds.Note("wild", {503, "", Seconds{86400}}, start);
  holds.Note("no time", {429}, start);
  holds.Note("behind", {504, "ResourceVersionTooLarge", Seconds{1}}, start);
  const Response held = holds.On("busy", start + Duration{3500}).value_or(Response{});
  EXPECT_EQ(held.body, "slow down");
  EXPECT_EQ(held.retry_after, Seconds{2});
  EXPECT_FALSE(holds.On("busy", start + Seconds{5}));
  EXPECT_TRUE(holds.On("wild", start + Seconds{299}));
  EXPECT_FALSE(holds.On("wild", start + Seconds{300}));
  for (const char* request : {"no time", "behind", "another"}) {
    EXPECT_FALSE(holds.On(request, start)) << request;
  }
}

TEST(RefusalErrorTest, GivesTheCodeAndTheCause) {
  const Credential credential{.token = "a." + EncodeBase64(R"({"exp":60})") + ".c"};
  const struct {
    Response response;
    ErrorCode code;
    std::string says;
  } cases[] = {
      {{401}, ErrorCode::kUnauthorized, "the token expired at 1970-01-01T00:01:00Z"},
      {{403, StatusSaying("ann cannot list pods")},
       ErrorCode::kForbidden,
       "ann cannot list pods (403)"},
      {{403, StatusSaying("ann cannot impersonate")}, ErrorCode::kForbidden, "leave out --as"},
      {{403, StatusSaying("admission webhook x denied it")}, ErrorCode::kRefused, "that webhook"},
      {{404, "<html>"}, ErrorCode::kNotFound, "answered with HTTP status 404"},
      {{409}, ErrorCode::kConflict, "409"},
      {{410}, ErrorCode::kExpired, "410"},
      {{429, "Too many requests\nmore"}, ErrorCode::kServer, "Too many requests (429)"},
      {{502, "bad token " + credential.token}, ErrorCode::kServer, "bad token [credential]"},
  };
  for (const auto& want : cases) {
    const Error error = RefusalError({}, {}, want.response, credential, Time{Seconds{60}});
    EXPECT_EQ(error.code, want.code) << want.says;
    EXPECT_THAT(Describe(error), testing::HasSubstr(want.says));
  }
}

TEST(SaysNoSuchObjectTest, TakesOnlyTheApisWordForIt) {
  EXPECT_TRUE(SaysNoSuchObject({404, StatusSaying("pods web not found")}));
  EXPECT_FALSE(
      SaysNoSuchObject({404, StatusSaying("the server could not find the requested resource")}));
  EXPECT_FALSE(SaysNoSuchObject({404, "default backend - 404"}));
}

}  // namespace
}  // namespace truestatus::kube
