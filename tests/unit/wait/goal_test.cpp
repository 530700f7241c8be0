#include "wait/goal.h"

#include <gtest/gtest.h>

#include "base/json.h"

namespace truestatus::wait {
namespace {

TEST(GoalTest, IsMetByKubectlsRules) {
  const Json object = Json::parse(R"({
    "metadata": {"generation": 2, "labels": {"a.b/c": "x=y"}},
    "status": {"replicas": 3, "on": true, "ports": [{"n": 80}, {"n": 443}], "conditions": [
      {"type": "Ready", "status": "True"}, {"type": "Full", "status": "False"},
      {"type": "Old", "status": "True", "observedGeneration": "1"}]}})");
  const std::pair<std::string_view, bool> cases[] = {
      {"condition=ready", true},
      {"condition=Full", false},
      {"condition=Full=false", true},
      {"condition=Absent=false", false},
      {"condition=Old", false},
      {"jsonpath={.status.replicas}=3", true},
      {"jsonpath='{.status.replicas}'='3'", true},
      {"jsonpath=status.replicas=4", false},
      {"jsonpath={.status.on}=true", true},
      {"jsonpath={.status.ports}", true},
      {"jsonpath={.status.absent}", false},
      {"jsonpath={.status.ports[-1].n}=443", true},
      {"jsonpath={.status.ports[2]}", false},
      {"jsonpath={.status.ports[*].n}=80", false},
      {"jsonpath={.status.ports[?(@.n>100)].n}=443", true},
      {R"(jsonpath={.status.conditions[?(@.type=="Full")].status}=False)", true},
      {"jsonpath={..replicas}=3", true},
      {R"(jsonpath={.metadata.labels.a\.b/c}=x=y)", true},
      {"jsonpath={.metadata.labels['a.b/c']}", true},
  };
  for (const auto& [text, met] : cases) {
    SCOPED_TRACE(text);
    EXPECT_EQ(ByItsWord(ParseGoal(text).value(), object).state == explain::State::kDone, met);
  }
}

TEST(GoalTest, RefusesWhatItCannotRead) {
  for (const char* text :
       {"", "ready", "condition", "condition=", "condition=Ready=", "delete=1", "jsonpath={}",
        "jsonpath={.a[}", "jsonpath={.a[1:2]}", "jsonpath={.a[?(b==1)]}", "jsonpath={.a}{.b}",
        "jsonpath={.a[?(@.b=1)]}", "jsonpath={.a[?()]}", "jsonpath={.a.}"}) {
    EXPECT_FALSE(ParseGoal(text)) << text;
  }
}

}  // namespace
}  // namespace truestatus::wait
