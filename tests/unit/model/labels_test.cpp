#include "model/labels.h"

#include <gtest/gtest.h>

#include "kinds/daemon_set/daemon_set.h"
#include "kinds/deployment/deployment.h"
#include "model/kind.h"

namespace truestatus::model {
namespace {

TEST(LabelsTest, OrderDoesNotMatterAndAnEmptyValueIsAValue) {
  const Labels labels{{"tier", ""}, {"app", "web"}};
  EXPECT_EQ(labels, (Labels{{"app", "web"}, {"tier", ""}}));
  EXPECT_EQ(labels.Find("tier"), "");
  EXPECT_FALSE(labels.Find("web"));
  EXPECT_TRUE(labels.Includes({{"tier", ""}}));
  EXPECT_FALSE(labels.Includes({{"app", "we"}}));
}

TEST(SelectorTest, RequirementsFollowKubernetes) {
  const Labels labels{{"app", "web"}, {"rack", "10"}};
  const struct {
    const char* key;
    Operator op;
    const char* value;
    bool matches;
  } cases[] = {
      {"app", Operator::kIn, "web", true},       {"zone", Operator::kIn, "a", false},
      {"app", Operator::kNotIn, "web", false},   {"zone", Operator::kNotIn, "a", true},
      {"app", Operator::kExists, nullptr, true}, {"app", Operator::kDoesNotExist, nullptr, false},
      {"rack", Operator::kGt, "9", true},        {"rack", Operator::kLt, "10", false},
      {"app", Operator::kGt, "1", false},        {"app", Operator::kMalformed, "web", false},
  };
  for (const auto& want : cases) {
    Selector selector{.expressions = {{Symbol(want.key), want.op}}};
    if (want.value != nullptr) selector.expressions[0].values.emplace_back(want.value);
    EXPECT_EQ(selector.Matches(labels), want.matches) << selector.str();
  }
  EXPECT_TRUE(Selector{}.Matches(labels));
  EXPECT_FALSE(Selector{.absent = true}.Matches(labels));
}

TEST(KindTest, KnowsKubectlsSpellingsAndNoImpostor) {
  for (const char* spelling : {"deploy", "Deployment", "deployments.apps", "deployments.v1.apps",
                               "deployment.extensions"}) {
    EXPECT_EQ(KindSpelled(spelling), kinds::Deployment::kKind) << spelling;
  }
  EXPECT_FALSE(KindSpelled(""));
  EXPECT_FALSE(KindSpelled("statefulsets.apps.kruise.io"));
  EXPECT_EQ(KindOf("DaemonSet", "extensions/v1beta1"), kinds::DaemonSet::kKind);
  EXPECT_FALSE(KindOf("Service", "serving.knative.dev/v1"));
}

}  // namespace
}  // namespace truestatus::model
