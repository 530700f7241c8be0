#include "kinds/custom/custom.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "kinds/scene.h"
#include "verify/chain.h"
#include "verify/nudge.h"

namespace truestatus::kinds {
namespace {

using testing::HasSubstr;

constexpr std::string_view kFleetNames =
    "apiVersion: example.com/v1\nkind: Fleet\nplural: fleets\n";
constexpr std::string_view kFleetCounts = R"(
children:
  pods: {kind: Pod}
counts:
  status.ready: {of: pods, where: [active, ready]}
)";

model::Kind DefineFleet(std::string_view rest) {
  EXPECT_TRUE(Define(fmt::format("{}{}", kFleetNames, rest), "fleet.yaml"));
  return model::KindWithId("Fleet.example.com").value();
}

// It has two pods, of which one is ready.
model::Cluster FleetSaying(const std::string& fields) {
  const model::Object fleet = Stored("fleets.example.com", "web", fields);
  model::Pod ready = ReadyPod("web-a", {{"fleet", "web"}, {"hash", "1"}});
  ready.meta.owner = {Symbol("example.com/v1"), Symbol("Fleet"), Symbol("web"), Symbol("uid-web")};
  model::Pod unready = ReadyPod("web-b", {{"hash", "2"}});
  unready.meta.owner = ready.meta.owner;
  SetReadiness(unready, false);
  return Scene(fleet, ready, unready);
}

// Its verdict.
std::string OnFleet(const model::Cluster& cluster) {
  const model::ObjectKey key{model::KindWithId("Fleet.example.com").value(), Shop(), Symbol("web")};
  const verify::Options options{kNow, verify::NowSource::kFlag};
  return std::string(Name(verify::Judge(cluster, options)(key).objects.at(0).verdict));
}

TEST(ExpressionTest, ComparesPathsAndLiterals) {
  const std::pair<const char*, bool> cases[] = {
      {"spec.ten > 9", true},           {"spec.ten <= 9", false},
      {"spec.ten >= 10", true},         {"spec.ten < 10", false},
      {"spec.ten == \"10\"", true},     {"spec.words == \"a or b\"", true},
      {"spec.words > 1", false},        {"spec.none == 0", true},
      {"spec.none == false", true},     {"spec.none != \"\"", false},
      {"spec.none < 1", true},          {"not spec.none", true},
      {"spec.none or spec.ten", true},  {"\"y\" in spec.list", true},
      {"spec.none in spec.none", false}};
  const model::Labels fields{{"spec.ten", "10"}, {"spec.words", "a or b"}, {"spec.list", "x\ny"}};
  for (const auto& [text, holds] : cases) {
    EXPECT_EQ(Holds(ParseTest(text).value(),
                    [&](const Operand& field) { return std::string(fields[field.text]); }),
              holds)
        << text;
  }
}

TEST(DefinitionTest, AMistakeNamesItsLine) {
  const std::pair<const char*, const char*> cases[] = {
      {"count: {}", ":4: there is no key 'count'; did you mean 'counts'?"},
      {"nudge: yes", ":4: this should be true or false"},
      {"kind: Other", ":4: 'kind' is given twice"},
      {"done:\n- status.a = 1", ":5: a test is"},
      {"done: status.phase == Running", ":4: 'Running' is not a path"},
      {"done: ready", ":4: only 'where' and 'sum'"},
      {"children:\n  pods: {kind: Pod}\ncounts:\n  status.n: {of: pod}",
       ":7: no group of children before this is named 'pod'; did you"},
      {"children:\n  pods: {kind: Pod, where: child.spec.image}",
       ":5: 'spec.image' cannot be read of a Pod"},
      {"children:\n  keys: {kind: Secret}", ":5: 'Secret' is no built-in kind"},
      {"children:\n  keys: {kind: Key, apiVersion: v1, plural: secrets}",
       ":5: Secrets and ConfigMaps are never read"},
      {"children:\n  self: {kind: Fleet, apiVersion: example.com/v1, plural: fleets}",
       "among its own children"},
      {"done: &loop [*loop]", "too large or too deep"},
      {"done: [", ":5: "}};
  for (const auto& [rest, said] : cases) {
    const Result<> defined = Define(fmt::format("{}{}", kFleetNames, rest), "fleet.yaml");
    ASSERT_FALSE(defined) << rest;
    EXPECT_THAT(defined.error().what + ": " + defined.error().cause, HasSubstr(said));
  }
  EXPECT_FALSE(Define("{apiVersion: v1, kind: Secret, plural: keys}", ""));
  EXPECT_FALSE(Define("{apiVersion: apps/v1, kind: Deployment, plural: deployments}", ""));
}

TEST(CustomTest, ACountIsHeldAgainstTheChildren) {
  DefineFleet(kFleetCounts);
  EXPECT_EQ(OnFleet(FleetSaying("status: {ready: 1}")), "ok");
  EXPECT_EQ(OnFleet(FleetSaying("status: {other: 1}")), "wrong");
  EXPECT_EQ(OnFleet(FleetSaying("status: {ready: 2}")), "wrong");
  EXPECT_EQ(OnFleet(FleetSaying("status: {ready: 3}")), "suspect") << "a pod may just have gone";
  EXPECT_EQ(OnFleet(FleetSaying("status: {}")), "unknown");
  model::Cluster without_pods = FleetSaying("status: {ready: 2}");
  without_pods.coverage.Failed(model::Pod::kKind, "", "forbidden");
  EXPECT_EQ(OnFleet(without_pods), "unknown");
}

TEST(CustomTest, AnyWayToCountThatAppliesIsRight) {
  DefineFleet(R"(
children:
  pods: {kind: Pod}
  labelled: {kind: Pod, label: fleet}
counts:
  status.ready:
  - {of: labelled}
  - {of: pods, when: spec.loose}
  status.updated:
    of: pods
    when: status.hash
    where: child.metadata.labels[hash] == status.hash
unless: spec.paused
)");
  EXPECT_EQ(OnFleet(FleetSaying("status: {ready: 2}")), "suspect");
  EXPECT_EQ(OnFleet(FleetSaying("spec: {loose: true}, status: {ready: 2}")), "ok");
  EXPECT_EQ(OnFleet(FleetSaying("status: {ready: 1, hash: '2', updated: 1}")), "ok");
  EXPECT_EQ(OnFleet(FleetSaying("status: {ready: 1, hash: '3', updated: 1}")), "wrong");
  EXPECT_EQ(OnFleet(FleetSaying("spec: {paused: true}, status: {ready: 2}")), "unknown");
}

TEST(CustomTest, AConditionGoesByTheTrueCounts) {
  DefineFleet(std::string(kFleetCounts) + R"(
conditions:
- says: status.conditions[Ready].status == "True"
  onlyIf: status.ready >= len(spec.members)
)");
  const std::string status = "status: {ready: 1, conditions: [{type: Ready, status: 'True'}]}";
  EXPECT_EQ(OnFleet(FleetSaying("spec: {members: [a]}, " + status)), "ok");
  EXPECT_EQ(OnFleet(FleetSaying("spec: {members: [a, b]}, " + status)), "wrong");
}

TEST(CustomTest, WithNoCountsItIsNeverOk) {
  DefineFleet("");
  EXPECT_EQ(OnFleet(FleetSaying("status: {observedGeneration: 1}")), "unknown");
  const std::string third = "metadata: {generation: 3}, ";
  EXPECT_EQ(OnFleet(FleetSaying(third + "status: {observedGeneration: '2'}")), "suspect");
  EXPECT_EQ(OnFleet(FleetSaying(third + "status: {observedGeneration: 7f9c}")), "unknown");
  EXPECT_EQ(OnFleet(FleetSaying("metadata: {generation: 3, managedFields: [{fieldsV1: {'f:status': "
                                "{}}}]}, status: {observedGeneration: 2}")),
            "unknown")
      << "its status writes raise the generation";
  DefineFleet("observedGeneration: false");
  EXPECT_EQ(OnFleet(FleetSaying(third + "status: {observedGeneration: 2}")), "unknown");
}

TEST(CustomTest, AChildsChangeReachesIt) {
  const model::ObjectKey fleet{DefineFleet(kFleetCounts), Shop(), Symbol("web")};
  const model::Cluster cluster = FleetSaying("status: {ready: 1}");
  EXPECT_THAT(verify::UnitsRestingOn(cluster, {model::Pod::kKind, Shop(), Symbol("web-b")}),
              testing::Contains(fleet));
  EXPECT_THAT(ExplanationOf(cluster, fleet), HasSubstr("pod/web-b: container main"));
}

TEST(CustomTest, AFindingNamesAnOwnerThatWasNotRead) {
  World world;
  world.database.status.ready = 0;
  world.database.meta.owner = {Symbol("db.example.com/v1"), Symbol("Shard"), Symbol("one"),
                               Symbol("uid")};
  EXPECT_EQ(world.Check().findings.at(0).affects.at(0).object.key.str(),
            "shard.db.example.com/one");
}

TEST(CustomTest, OnlyADefinitionAllowsANudge) {
  const auto nudges = [](model::Kind kind) {
    return model::DescriptorOf(kind).nudges({}, Scene()).size();
  };
  EXPECT_EQ(nudges(DefineFleet(kFleetCounts)), 0);
  EXPECT_EQ(nudges(DefineFleet("nudge: true")), 1);
}

}  // namespace
}  // namespace truestatus::kinds
