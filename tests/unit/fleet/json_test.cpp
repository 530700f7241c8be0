#include "base/json.h"

#include <gmock/gmock.h>

#include "fleet/output.h"

namespace truestatus::fleet {
namespace {

Member MemberWith(const std::string& context, const std::string& document) {
  return {.origin = {.context = context}, .answer = {.state = State::kWrong, .out = document}};
}

TEST(FleetJsonTest, FindingsAreWorstFirstAndIncidentsStillNameTheirs) {
  const std::vector members{
      MemberWith("a", R"({"now": "1", "summary": {"wrong": 1}, "notes": ["mind this"],
                          "findings": [{"verdict": "wrong"}, {"verdict": "settling"}],
                          "incidents": [{"findings": [0]}]})"),
      MemberWith("b", R"({"now": "2", "summary": {"wrong": 2}, "cluster": {"context": "b"},
                          "findings": [{"verdict": "wrong"}, {"verdict": "wrong"},
                                       {"verdict": "suspect"}],
                          "incidents": [{"findings": [0, 1]}]})")};
  Json whole = ToJson(members, {{"now", "local"}});
  whole.erase("clusters");
  EXPECT_EQ(nlohmann::json(whole), nlohmann::json::parse(R"({
      "now": "1", "nowSource": null, "summary": {"wrong": 3}, "notes": ["a: mind this"],
      "findings": [{"verdict": "wrong", "context": "a"}, {"verdict": "wrong", "context": "b"},
                   {"verdict": "wrong", "context": "b"}, {"verdict": "suspect", "context": "b"},
                   {"verdict": "settling", "context": "a"}],
      "incidents": [{"findings": [0], "context": "a"}, {"findings": [1, 2], "context": "b"}]})"));
}

TEST(FleetJsonTest, CausesAreWorstFirst) {
  const std::vector members{MemberWith("a", R"({"causes": [{"impact": "stuck"}]})"),
                            MemberWith("b", R"({"causes": [{"impact": "down"}]})")};
  EXPECT_EQ(ToJson(members, Json::object())["causes"][0]["context"], "b");
}

TEST(FleetAnswerTest, OneThatIsCutShortIsNotChecked) {
  const std::string message = Encode({.state = State::kOk, .out = "fine"});
  EXPECT_EQ(Decode(message).state, State::kOk);
  const Answer cut = Decode(message.substr(0, message.size() - 1));
  EXPECT_EQ(cut.state, State::kUnchecked);
  EXPECT_TRUE(cut.error.has_value());
}

}  // namespace
}  // namespace truestatus::fleet
