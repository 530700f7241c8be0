#include "kube/credentials.h"

#include <gmock/gmock.h>

#include "files.h"
#include "kube/secrets.h"

namespace truestatus::kube {
namespace {

constexpr Time kStart{Seconds{1000}};

std::string TokenAt(Credentials& credentials, Seconds after) {
  const auto current = credentials.Current(kStart + after, {});
  return current ? (*current)->token : Describe(current.error());
}

Identity Scripted(const std::string& script) {
  return {.exec = ExecPlugin{.api_version = "v1",
                             .command = "sh",
                             .args = {"-c", script},
                             .interactive = Interactive::kNever}};
}

TEST(CredentialsTest, RereadsATokenFileEachMinuteAndKeepsTheLastGoodToken) {
  const Files files;
  Credentials credentials({.token = "inline", .token_file = files.Put("token", "one\n")}, {});
  EXPECT_EQ(TokenAt(credentials, Seconds{0}), "one");
  files.Put("token", "two");
  EXPECT_EQ(TokenAt(credentials, Seconds{59}), "one");
  EXPECT_EQ(TokenAt(credentials, Seconds{60}), "two");
  files.Put("token", "");
  EXPECT_EQ(TokenAt(credentials, Seconds{120}), "two");
}

TEST(CredentialsTest, RunsAPluginAgainOnlyOnExpiryOrRefusal) {
  const Files files;
  Identity identity = Scripted(R"sh(echo >> "$RUNS"; printf '{"apiVersion": "v1", "status":
      {"token": "%s", "expirationTimestamp": "1970-01-01T00:17:00Z"}}' $(wc -l < "$RUNS"))sh");
  identity.exec->env = {{"RUNS", files.Path("runs")}};
  Credentials credentials(identity, {});
  const auto first = credentials.Current(kStart, {}).value();
  EXPECT_EQ(TokenAt(credentials, Seconds{19}), "1");
  credentials.Refused(first);
  EXPECT_EQ(TokenAt(credentials, Seconds{19}), "2");
  credentials.Refused(first);  // As a second thread would.
  EXPECT_EQ(TokenAt(credentials, Seconds{19}), "2");
  EXPECT_EQ(TokenAt(credentials, Seconds{20}), "3");
}

TEST(CredentialsTest, SaysWhatIsWrongAndQuotesNoSecret) {
  const std::pair<Identity, std::string> cases[] = {
      {Scripted("exit 3"), "exited with code 3"},
      {Scripted("echo hunter2"), "not an ExecCredential"},
      {Scripted("yes hunter2"), "not an ExecCredential"},
      {Scripted(R"(echo '{"apiVersion": "v2", "status": {"token": "hunter2"}}')"), "apiVersion"},
      {Scripted(R"(echo '{"apiVersion": "v1"}')"), "neither a token nor a certificate"},
      {Scripted(R"(echo '{"apiVersion": "v1", "status": {"clientKeyData": "hunter2"}}')"),
       "only one"},
      {{.exec = ExecPlugin{.command = "/no/such/plugin", .install_hint = "get it\nhere"}},
       "get it here"},
      {{.token = "hunter2\r\nX: y"}, "line break"},
      {{.token_file = "/no/such/token"}, "No such file"},
  };
  for (const auto& [identity, says] : cases) {
    Credentials credentials(identity, {});
    EXPECT_THAT(
        TokenAt(credentials, Seconds{0}),
        testing::AllOf(testing::HasSubstr(says), testing::Not(testing::HasSubstr("hunter2"))));
  }
}

TEST(CredentialsTest, AStopEndsAPluginThatHangs) {
  Credentials credentials(Scripted("exec tail -f /dev/null"), {});
  const std::stop_source stop;
  stop.request_stop();
  const auto current = credentials.Current(kStart, stop.get_token());
  ASSERT_FALSE(current);
  EXPECT_EQ(current.error().code, ErrorCode::kCancelled);
}

TEST(CredentialsTest, APluginWithNoTerminalIsNotWaitedForWithoutEnd) {
  struct : Clock {
    Instant Now() const override { return Instant(std::chrono::minutes(readings++)); }
    mutable int readings = 0;
  } clock;
  const Identity hangs = Scripted("exec tail -f /dev/null");
  EXPECT_EQ(RunExecPlugin(*hangs.exec, {}, {}, clock).error().cause,
            "it did not end within five minutes");
  EXPECT_EQ(clock.Now(), Instant(std::chrono::minutes(7)));
  EXPECT_EQ(RunExecPlugin(*hangs.exec, Seconds(1), {}, clock).error().cause,
            "it did not end within --request-timeout");
}

TEST(SecretsTest, Base64GoesBothWays) {
  for (const std::string bytes : {"", "a", "ab", "abc", "\xfb\xff\xfe"}) {
    EXPECT_EQ(DecodeBase64(EncodeBase64(bytes)), bytes);
  }
  EXPECT_EQ(DecodeBase64("YW\nI"), "ab");
  EXPECT_EQ(DecodeBase64("YW!="), std::nullopt);
}

TEST(SecretsTest, ReadsTheExpiryOfATokenThatHasOne) {
  EXPECT_EQ(TokenExpiry("a." + EncodeBase64(R"({"exp":1000})") + ".c"), kStart);
  EXPECT_EQ(TokenExpiry("a.b.c"), std::nullopt);
  EXPECT_EQ(CertificateExpiry("no certificate"), std::nullopt);
}

}  // namespace
}  // namespace truestatus::kube
