#include "kube/config.h"

#include <gmock/gmock.h>

#include "files.h"
#include "kube/secrets.h"

namespace truestatus::kube {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

std::string PemOf(const std::string& name) { return "-----BEGIN " + name + "-----\n"; }

// `cluster` and `user` are the insides of YAML flow mappings.
std::string OneContext(const std::string& cluster, const std::string& user) {
  return "current-context: c\n"
         "contexts: [{name: c, context: {cluster: k, user: u}}]\n"
         "clusters: [{name: k, cluster: {" +
         cluster +
         "}}]\n"
         "users: [{name: u, user: {" +
         user + "}}]\n";
}

class ConfigTest : public testing::Test {
 protected:
  Result<Config> Load(const std::string& text, const Overrides& overrides = {}) {
    files_.Put(".kube/config", text);
    return LoadConfig(overrides, environment_);
  }

  Config Good(const std::string& text, const Overrides& overrides = {}) {
    const Result<Config> config = Load(text, overrides);
    EXPECT_TRUE(config) << Describe(config.error());
    return config.value_or(Config{});
  }

  void EnterPod(const std::string& host) {
    environment_.variables["KUBERNETES_SERVICE_HOST"] = host;
    environment_.variables["KUBERNETES_SERVICE_PORT"] = "443";
    files_.Put("account/token", "of the pod");
    files_.Put("account/ca.crt", PemOf("POD"));
    files_.Put("account/namespace", "monitoring\n");
  }

  Files files_;
  Environment environment_{{{"HOME", files_.Path("")}}, files_.Path("account")};
};

TEST_F(ConfigTest, TheFirstFileToDefineAnEntrySuppliesAllOfIt) {
  const std::string first =
      files_.Put("a", "clusters: [{name: k, cluster: {server: 'https://a'}}]");
  const std::string second =
      files_.Put("b", OneContext("server: 'https://b', tls-server-name: b", "token: t"));
  const std::string third = files_.Put("c", "current-context: other");
  environment_.variables["KUBECONFIG"] = ":" + first + ":" + files_.Path("missing") + ":" +
                                         files_.Put("empty", "") + ":" + second + ":" + third;
  const Config config = Good("not: [read");
  EXPECT_EQ(config.context, "c");
  EXPECT_EQ(config.server.url, "https://a");
  EXPECT_EQ(config.server.tls_name, "");
  EXPECT_EQ(config.identity.token, "t");
  EXPECT_EQ(config.ns, "default");
  EXPECT_EQ(Good("", {.kubeconfig = second}).server.url, "https://b");
}

TEST_F(ConfigTest, FlagsChooseTheContextClusterAndUser) {
  const std::string text = R"(
current-context: dev
contexts:
- {name: dev, context: {cluster: a, user: x}}
- {name: 2024, context: {cluster: b, user: z, namespace: shop}}
clusters: [{name: a, cluster: {server: 'https://a'}}, {name: b, cluster: {server: 'https://b/k8s/'}}]
users: [{name: x, user: {token: of-x}}, {name: z, user: {token: of-z}}]
)";
  const Config named = Good(text, {.context = "2024"});
  EXPECT_EQ(named.server.url, "https://b/k8s");
  EXPECT_EQ(named.ns, "shop");
  EXPECT_EQ(Good(text, {.cluster = "b"}).identity.token, "of-x");
  EXPECT_EQ(Good(text, {.user = "z"}).identity.token, "of-z");
}

TEST_F(ConfigTest, PathsAreRelativeToTheFileThatHoldsThem) {
  files_.Put(".kube/pki/ca", PemOf("CA"));
  const Config config =
      Good(OneContext("server: a:6443, certificate-authority: pki/ca", "tokenFile: token"));
  EXPECT_EQ(config.server.url, "https://a:6443");
  EXPECT_EQ(config.server.ca_pem, PemOf("CA"));
  EXPECT_THAT(config.identity.token_file, testing::EndsWith("/.kube/token"));
}

TEST_F(ConfigTest, FlagsReplaceWhatTheyConflictWith) {
  const std::string text =
      OneContext("server: 'https://a', tls-server-name: n, certificate-authority-data: " +
                     EncodeBase64(PemOf("CA")),
                 "tokenFile: token");
  EXPECT_EQ(Good(text).server.ca_pem, PemOf("CA"));
  EXPECT_EQ(Good(text, {.insecure_skip_tls_verify = true}).server.ca_pem, "");
  EXPECT_EQ(Good(text, {.certificate_authority = files_.Put("ca", PemOf("B"))}).server.ca_pem,
            PemOf("B"));
  EXPECT_EQ(Good(text, {.server = "https://b"}).server.tls_name, "");
  EXPECT_EQ(Good(text, {.token = "t"}).identity.token_file, "");
  const std::string insecure =
      OneContext("server: 'https://a', insecure-skip-tls-verify: true", "");
  EXPECT_TRUE(Good(insecure).server.insecure);
  EXPECT_FALSE(Good(insecure, {.certificate_authority = files_.Path("ca")}).server.insecure);
}

TEST_F(ConfigTest, APlainServerGetsNoCredential) {
  const Config config = Good(OneContext("server: 'localhost:8001'", "token: t, as: ann"));
  EXPECT_EQ(config.server.url, "http://localhost:8001");
  EXPECT_EQ(config.identity.token, "");
  EXPECT_EQ(config.impersonation.user, "ann");
}

TEST_F(ConfigTest, ReadsAPluginUnlessAnotherCredentialIsGiven) {
  const std::string text = OneContext(
      "server: 'https://a', extensions: [{name: client.authentication.k8s.io/exec, extension: {x: "
      "1}}]",
      "exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: bin/login, args: [-v, 2],"
      " env: [{name: A, value: b}], provideClusterInfo: true}");
  const ExecPlugin plugin = Good(text).identity.exec.value_or(ExecPlugin{});
  EXPECT_THAT(plugin.command, testing::EndsWith("/.kube/bin/login"));
  EXPECT_THAT(plugin.args, ElementsAre("-v", "2"));
  EXPECT_THAT(plugin.env, ElementsAre(Pair("A", "b")));
  EXPECT_EQ(plugin.cluster_json, R"({"server":"https://a","config":{"x":1}})");
  EXPECT_FALSE(Good(text, {.token = "t"}).identity.exec);
}

TEST_F(ConfigTest, ReadsImpersonation) {
  const std::string text = OneContext(
      "server: 'https://a'", "as: ann, as-uid: '7', as-groups: [a, b], as-user-extra: {k: [v, w]}");
  const Impersonation as = Good(text).impersonation;
  EXPECT_EQ(as.uid, "7");
  EXPECT_THAT(as.groups, ElementsAre("a", "b"));
  EXPECT_THAT(as.extras, ElementsAre(Pair("k", "v"), Pair("k", "w")));
  EXPECT_THAT(Good(text, {.as_groups = {"c"}}).impersonation.groups, ElementsAre("c"));
}

TEST_F(ConfigTest, UsesTheServiceAccountOnlyWhereNoKubeconfigApplies) {
  EnterPod("fd00::1");
  const Config config = Good("");
  EXPECT_TRUE(config.in_cluster);
  EXPECT_EQ(config.server.url, "https://[fd00::1]:443");
  EXPECT_EQ(config.server.ca_pem, PemOf("POD"));
  EXPECT_EQ(config.identity.token_file, files_.Path("account/token"));
  EXPECT_EQ(config.ns, "monitoring");
  EXPECT_EQ(Good("", {.server = "https://elsewhere"}).identity.token_file, "");
  EXPECT_FALSE(Good(OneContext("server: 'https://a'", "")).in_cluster);
  EXPECT_FALSE(Load(OneContext("", ""), {.context = "c"}));
  environment_.variables["POD_NAMESPACE"] = "shop";
  EXPECT_EQ(Good("").ns, "shop");
}

TEST_F(ConfigTest, SuggestedCommandsCarryTheClusterAndNoSecret) {
  const Config config = Good(OneContext("server: 'https://a'", ""),
                             {.server = "https://ann:hunter2@b", .token = "hunter2", .as = "bob"});
  EXPECT_THAT(config.carried_flags,
              ElementsAre("--context", "c", "--server", "https://b", "--as", "bob"));
  EXPECT_EQ(config.server.url, "https://b");
}

TEST_F(ConfigTest, EachMistakeNamesItsCauseAndANextStep) {
  const std::string server = "server: 'https://a'";
  const std::string sound = OneContext(server, "token: hunter2");
  const std::string pem = EncodeBase64(PemOf("X"));
  const std::string v1 = "exec: {apiVersion: client.authentication.k8s.io/v1";
  const struct {
    std::string text;
    std::string says;
    Overrides overrides;
  } cases[] = {
      {"", "there is no context in"},
      {sound, "No such file", {.kubeconfig = files_.Path("missing")}},
      {sound, "Is a directory", {.kubeconfig = files_.Path("")}},
      {"token: [hunter2", "cannot read the kubeconfig"},
      {"hunter2", "it is not a kubeconfig"},
      {"kind: Pod", "its kind is Pod"},
      {"users: {a: b}", "'users' is not a list"},
      {"users: [{name: a}, {name: a}]", "the user 'a' twice"},
      {"contexts: [{name: prod}]", "pick one with --context: prod"},
      {"contexts: [{name: production}]",
       "did you mean --context production",
       {.context = "prodution"}},
      {"current-context: gone", "there is no context 'gone'"},
      {sound, "there is no cluster 'x'", {.cluster = "x"}},
      {sound, "there is no user 'x'", {.user = "x"}},
      {OneContext("", ""), "has no server"},
      {OneContext("server: 'ftp://a'", ""), "not an http or https URL"},
      {OneContext(server + ", proxy-url: 'ftp://ann:hunter2@p'", ""), "the proxy is not"},
      {OneContext(server + ", certificate-authority-data: '!!'", ""), "not PEM in base64"},
      {OneContext(server + ", certificate-authority: a, certificate-authority-data: " + pem, ""),
       "both"},
      {OneContext(server + ", insecure-skip-tls-verify: true, certificate-authority-data: " + pem,
                  ""),
       "is given with a certificate authority"},
      {OneContext(server, "client-certificate-data: " + pem), "without its key"},
      {OneContext(server, "token: hunter2, username: ann"), "both a token and a username"},
      {OneContext(server, "auth-provider: {name: gcp}"), "legacy auth-provider 'gcp'"},
      {OneContext(server, v1 + "}"), "no command"},
      {OneContext(server, v1 + ", command: x}"), "interactiveMode"},
      {OneContext(server, v1 + "alpha1, command: x}"), "v1alpha1"},
      {sound, "without a user", {.as_groups = {"admins"}}},
      {sound, "control character", {.as = "ann\r\nX: y"}},
  };
  for (const auto& want : cases) {
    SCOPED_TRACE(want.says);
    const Result<Config> config = Load(want.text, want.overrides);
    ASSERT_FALSE(config);
    EXPECT_THAT(Describe(config.error()), HasSubstr(want.says));
    EXPECT_THAT(Describe(config.error()), Not(HasSubstr("hunter2")));
    EXPECT_NE(config.error().next_step, "");
  }
}

}  // namespace
}  // namespace truestatus::kube
