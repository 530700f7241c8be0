#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>

#include "base/json.h"
#include "explain/output.h"
#include "explain/world.h"

namespace truestatus::explain {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string TextOf(const Explanation& explanation) {
  std::ostringstream out;
  WriteText(out, explanation, {});
  return out.str();
}

void AddMany(World& world, std::string_view prefix, int count,
             const std::function<model::Pod(std::string_view)>& make) {
  for (int i = 0; i < count; ++i) world.cluster.Put(make(std::string(prefix) + std::to_string(i)));
}

TEST(ExplainTest, FoldsPodsThatAreAlike) {
  World world(541, 500);
  AddMany(world, "ok-", 500, ReadyPod);
  AddMany(world, "oom-", 40, [](std::string_view name) { return CrashingPod(name); });
  world.cluster.Put(UnreadyPod("slow"));
  EXPECT_EQ("\n" + TextOf(world.Explained()), R"(
                             REPORTED             ACTUAL
deployment/web               500/541 available    500/541 available
└─ replicaset/web-1          500/541 available    500/541 available
   ├─ 40 pods (on node-1)    not ready            not ready
   │     container main is in a crash loop, and exits with code 137 (OOMKilled): 5 restarts
   │     oom-0, oom-1, oom-10 and 37 more
   ├─ pod/slow               not ready            not ready
   │  │  container main does not pass its readiness probe: for 1h now
   │  ├─ container main      running, not ready
   │  └─ node/node-1         Ready
   └─ 500 pods (on node-1)   ready                ready

Every status of deployment/web in shop is right.
Pods that fall short: crash loop (40), failing probe (1).
)");
  EXPECT_EQ(world.Explained(false).root.children.at(0).children.size(), 541);
}

TEST(ExplainTest, MarksOnlyTheFirstWrongHopAndCarriesTheTruthUp) {
  World world(2, 1);
  world.cluster.Put(ReadyPod("fine"));
  world.cluster.Put(StuckPod("stuck"));
  const Json json = ToJson(world.Explained());
  EXPECT_EQ(json["verdict"], "wrong");
  const Json& root = json["tree"];
  EXPECT_EQ(root["reported"], "1/2 available");
  EXPECT_EQ(root["actual"], "2/2 available");
  EXPECT_EQ(root["firstWrongHop"], false);
  const Json& pod = root["children"][0]["children"][0];
  EXPECT_EQ(pod["object"]["name"], "stuck");
  EXPECT_EQ(pod["firstWrongHop"], true);
  EXPECT_EQ(pod["reason"]["code"], "stuck-not-ready");
  EXPECT_EQ(json["findings"].size(), 1);
}

TEST(ExplainTest, KeepsEveryFindingOfAFold) {
  World world(6, 0);
  AddMany(world, "stuck-", 6, StuckPod);
  const Explanation explanation = world.Explained();
  EXPECT_EQ(explanation.root.children.at(0).children.size(), 1);
  EXPECT_EQ(explanation.findings.size(), 6);
  EXPECT_THAT(TextOf(explanation), HasSubstr("3 more findings"));
}

TEST(ExplainTest, DoesNotVouchForCountsWithoutPods) {
  World world(3, 3);
  world.cluster.coverage.Failed(model::Pod::kKind, "", "forbidden");
  const Explanation explanation = world.Explained();
  EXPECT_EQ(explanation.verdict, verify::Verdict::kUnknown);
  EXPECT_EQ(explanation.root.actual, kCannotTell);
  EXPECT_THAT(TextOf(explanation), Not(HasSubstr("missing")));
  EXPECT_THAT(TextOf(explanation), HasSubstr("Cannot tell"));
}

TEST(ExplainTest, EscapesWhatAClusterSays) {
  World world(1, 0);
  world.cluster.Put(WaitingPod("p", "Bad\x1b[2J", "\x1b]0;title\x07\nEvery status is right"));
  const std::string text = TextOf(world.Explained());
  EXPECT_THAT(text, Not(HasSubstr("\x1b")));
  EXPECT_THAT(text, Not(HasSubstr("\nEvery status is right")));
}

}  // namespace
}  // namespace truestatus::explain
