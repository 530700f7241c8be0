#include <gmock/gmock.h>

#include "base/text.h"
#include "cli/examine_flags.h"
#include "cli/judging_flags.h"
#include "cli/scope_flags.h"
#include "kinds/deployment/deployment.h"
#include "kinds/job/job.h"
#include "model/selector_syntax.h"

namespace truestatus::cli {
namespace {

using ::testing::HasSubstr;

TEST(SelectorTest, MatchesAsKubectlDoes) {
  const model::Labels labels{
      {"app", "web"}, {"example.com/tier", "3"}, {"blank", ""}, {"in", "in"}};
  const std::vector<std::pair<std::string, bool>> cases{
      {"app=web", true},
      {"app == web", true},
      {"app=db", false},
      {"app!=db", true},
      {"other!=db", true},
      {"app in (db, web)", true},
      {"app in(db)", false},
      {"app notin (db,web)", false},
      {"other notin (a)", true},
      {"app", true},
      {"!app", false},
      {"! other", true},
      {"blank=", true},
      {"app=", false},
      {"in in (in)", true},
      {"example.com/tier>2", true},
      {"example.com/tier<3", false},
      {"app in (a,web),!other,example.com/tier=3", true},
      {"app=web,app=db", false},
  };
  for (const auto& [text, matches] : cases) {
    SCOPED_TRACE(text);
    const Result<model::Selector> selector = model::ParseSelector(text);
    ASSERT_TRUE(selector) << Describe(selector.error());
    EXPECT_EQ(selector->Matches(labels), matches);
  }
}

TEST(SelectorTest, RefusesWhatKubectlRefuses) {
  for (const char* text : {"=web", "app=web,", ",", "app in web", "app in (web", "app=a b",
                           "!app=web", "app>x", "app web", "app=(a)", "app:web", "app===web"}) {
    EXPECT_FALSE(model::ParseSelector(text)) << text;
  }
}

std::string TargetsText(const ScopeFlags& flags) {
  const Result<verify::Scope> scope = flags.ToScope("home");
  if (!scope) return Describe(scope.error());
  std::string text = scope->ns + ":";
  for (const verify::Target& target : scope->targets) {
    text += " " + std::string(target.kind->name) + "/" + target.name;
  }
  return text;
}

TEST(ScopeFlagsTest, TakesKubectlsFormsInTheOrderGiven) {
  const std::vector<std::pair<ScopeFlags, std::string>> cases{
      {{}, "home:"},
      {{.ns = "shop"}, "shop:"},
      {{.ns = "shop", .all_namespaces = true}, ":"},
      {{.arguments = {"sts,po"}}, "home: StatefulSet/ Pod/"},
      {{.arguments = {"deployments.apps", "b", "a"}}, "home: Deployment/b Deployment/a"},
      {{.arguments = {"svc,deploy", "a"}}, "home: Service/a Deployment/a"},
      {{.arguments = {"ds/b", "Deployment/a"}}, "home: DaemonSet/b Deployment/a"},
  };
  for (const auto& [flags, want] : cases) EXPECT_EQ(TargetsText(flags), want);
  EXPECT_THAT(TargetsText({.arguments = {"all"}}),
              HasSubstr("Deployment/ DaemonSet/ StatefulSet/"));
}

TEST(ScopeFlagsTest, SaysWhatWasProbablyMeant) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"deploymnet/web"}, "did you mean 'deployment'?"},
      {{"configmaps"}, "choose from nodes, pods"},
      {{"cm"}, "choose from nodes, pods"},
      {{"leases"}, "not a type whose status can be checked"},
      {{"deploy", "ds/a"}, "'deploy' is not TYPE/NAME"},
      {{"deploy/"}, "is not TYPE/NAME"},
      {{"deploy", ""}, "a name is empty"},
      {{"dump.json"}, "give a dump to --from"},
      {{"./must-gather"}, "give a dump to --from"},
  };
  for (const auto& [arguments, want] : cases) {
    EXPECT_THAT(TargetsText({.arguments = arguments}), HasSubstr(want));
  }
}

TEST(ScopeFlagsTest, NamesTheNearestObject) {
  model::Cluster cluster;
  cluster.coverage.Listed(kinds::Deployment::kKind, "", model::Extent::kProven);
  cluster.coverage.Failed(kinds::Job::kKind, "shop", "forbidden");
  kinds::Deployment web;
  web.meta = {.ns = model::Symbol("shop"), .name = model::Symbol("frontend")};
  cluster.Put(web);
  const auto outcome = [&](const std::string& ns, model::Kind kind, const std::string& name) {
    const Result<> found = RequireNamedObjects(cluster, {ns, {{kind, name}}});
    return found ? "found" : Describe(found.error());
  };
  EXPECT_EQ(outcome("shop", kinds::Deployment::kKind, "frontend"), "found");
  EXPECT_EQ(outcome("", kinds::Deployment::kKind, "frontend"), "found");
  EXPECT_THAT(outcome("shop", kinds::Deployment::kKind, "fronted"), HasSubstr("'frontend'?"));
  EXPECT_THAT(outcome("home", kinds::Deployment::kKind, "frontend"), HasSubstr("'-n shop'?"));
  EXPECT_THAT(outcome("shop", kinds::Job::kKind, "a"), HasSubstr("you may not list Jobs in shop"));
}

std::string IgnoresText(const std::string& value) {
  std::vector<verify::Ignore> ignores;
  Command command;
  AddIgnoreFlag(command, ignores);
  if (const Result<> set = command.Find("--ignore")->set(value); !set) return Describe(set.error());
  std::string text;
  for (const auto& [rule, kind, ns, name] : ignores) {
    text += Join(std::vector{rule, kind, ns, name}, " ") + ";";
  }
  return text;
}

TEST(AimAdviceTest, ACommandInAdviceReachesTheSameCluster) {
  std::vector<verify::Finding> findings{{.advice = "Then: kubectl delete pod -n shop web-0"},
                                        {.advice = "Add `kubectl get nodes` to the input."}};
  AimAdvice(findings, {"truestatus", "--context prod"});
  EXPECT_EQ(findings[0].advice, "Then: kubectl --context prod delete pod -n shop web-0");
  EXPECT_EQ(findings[1].advice, "Add `kubectl get nodes` to the input.");
}

TEST(JudgingFlagsTest, TakesOnlyIgnoresThatCanMatch) {
  EXPECT_EQ(IgnoresText("pod-*,pdb-status-wrong"), "pod-* * * *;pdb-status-wrong * * *;");
  EXPECT_EQ(IgnoresText("*:deploy/shop/web-*"), "* deployment shop web-*;");
  EXPECT_EQ(IgnoresText("*:Node//node-1"), "* node  node-1;");
  EXPECT_THAT(IgnoresText("pod-stuck-notready"), HasSubstr("did you mean 'pod-stuck-not-ready'?"));
  EXPECT_THAT(IgnoresText("zzz*"), HasSubstr("there is no rule 'zzz*'"));
  EXPECT_THAT(IgnoresText("*:pod/web"), HasSubstr("RULE:KIND/NAMESPACE/NAME"));
  EXPECT_THAT(IgnoresText("*:pdo/shop/web"), HasSubstr("is not a type"));
}

}  // namespace
}  // namespace truestatus::cli
