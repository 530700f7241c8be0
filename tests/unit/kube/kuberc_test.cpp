#include <gmock/gmock.h>

#include "files.h"
#include "kube/kubeconfig.h"

namespace truestatus::kube {
namespace {

std::string Preference(const std::string& fields) {
  return "apiVersion: kubectl.config.k8s.io/v1beta1\nkind: Preference\n" + fields + "\n";
}

std::string Allowing(const std::string& entries) {
  return Preference("credentialPluginPolicy: Allowlist\ncredentialPluginAllowlist: [" + entries +
                    "]");
}

class KubercTest : public testing::Test {
 protected:
  KubercTest() {
    for (const char* name : {"bin/aws", "bin/other", "elsewhere/aws"}) {
      std::filesystem::permissions(files_.Put(name, ""), std::filesystem::perms::owner_all);
    }
  }

  // "runs COMMAND", or the error.
  std::string Verdict(const std::string& command, const std::string& flag = "") {
    const Result<std::string> permitted = PermittedPlugin(command, flag, environment_);
    return permitted ? "runs " + *permitted : Describe(permitted.error());
  }

  Files files_;
  Environment environment_{
      .variables = {{"HOME", files_.Path("")}, {"PATH", "/nowhere:" + files_.Path("bin")}}};
};

TEST_F(KubercTest, AppliesThePolicyAsKubectlDoes) {
  const std::string aws = files_.Path("bin/aws");
  const std::string deny = Preference("credentialPluginPolicy: DenyAll");
  const struct {
    std::string kuberc;
    std::string command;
    std::string verdict;
  } cases[] = {
      {"", "aws", "runs aws"},
      {Preference("aliases: []"), "aws", "runs aws"},
      {"aliases: [", "aws", "runs aws"},
      {Preference("credentialPluginPolicy: AllowAll"), "aws", "runs aws"},
      {deny, "aws", "is DenyAll"},
      {"kind: Preference\napiVersion: kubectl.config.k8s.io/v9\n---\n" + deny, "aws", "is DenyAll"},
      {"\xEF\xBB\xBF" + deny, "aws", "is DenyAll"},
      {deny + "aliases: [", "aws", "cannot tell"},
      {Allowing("{command: aws}"), "aws", "runs " + aws},
      {Allowing("{name: other}, {name: aws}"), aws, "runs " + aws},
      {Allowing("{command: " + aws + "}"), "aws", "runs " + aws},
      {Allowing("{command: aws}"), files_.Path("elsewhere/../bin/aws"), "runs " + aws},
      {Allowing("{command: aws}"), files_.Path("elsewhere/aws"), "is not on credential"},
      {Allowing("{command: aws}"), "other", "is not on credential"},
      {Allowing("{command: aws}"), "absent", "not on PATH"},
      {Allowing(""), "aws", "is empty"},
      {Allowing("{comand: aws}"), "aws", "has no command"},
      {Allowing("{name: aws, command: other}"), "aws", "differ"},
      {Allowing("{command: /bin/../aws}"), "aws", "plainest form"},
      {Preference("credentialPluginAllowlist: [{command: aws}]"), "aws", "is not Allowlist"},
      {Preference("credentialPluginPolicy: denyall"), "aws", "is not AllowAll"},
  };
  for (const auto& want : cases) {
    files_.Put(".kube/kuberc", want.kuberc);
    EXPECT_THAT(Verdict(want.command), testing::HasSubstr(want.verdict)) << want.kuberc;
  }
}

TEST_F(KubercTest, FindsTheFileAsKubectlDoes) {
  EXPECT_EQ(Verdict("aws"), "runs aws");
  const std::string denying = files_.Put("deny", Preference("credentialPluginPolicy: DenyAll"));
  EXPECT_THAT(Verdict("aws", denying), testing::HasSubstr("DenyAll"));
  environment_.variables["KUBERC"] = denying;
  EXPECT_THAT(Verdict("aws"), testing::HasSubstr("DenyAll"));
  EXPECT_EQ(Verdict("aws", files_.Put("allow", Preference(""))), "runs aws");
  environment_.variables["KUBERC"] = files_.Path("absent");
  EXPECT_THAT(Verdict("aws"), testing::HasSubstr("cannot read the kuberc"));

  files_.Put(".kube/kuberc", Preference("credentialPluginPolicy: DenyAll"));
  environment_.variables["KUBERC"] = "off";
  EXPECT_EQ(Verdict("aws"), "runs aws");
  environment_.variables.erase("KUBERC");
  environment_.variables["KUBECTL_KUBERC"] = "False";
  EXPECT_EQ(Verdict("aws"), "runs aws");
}

}  // namespace
}  // namespace truestatus::kube
