#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "base/json.h"
#include "decode/yaml.h"
#include "kinds/custom/definition.h"
#include "kinds/service/uses.h"
#include "model/custom.h"
#include "model/descriptor.h"
#include "status/derivations.h"
#include "verify/chain.h"
#include "verify/edges.h"
#include "verify/nudge.h"
#include "verify/world.h"

namespace truestatus::kinds {
namespace {

using Rights = std::set<std::string>;

std::string RightOn(std::string_view verb, std::string_view group, std::string_view resource) {
  return std::string(verb) + " " + std::string(resource) + "." + std::string(group);
}

std::string TextOfFile(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

// From the files, since other tests add kinds of their own to the registry.
std::vector<Definition> ShippedDefinitions() {
  std::vector<Definition> all;
  for (const auto& file : std::filesystem::directory_iterator("deploy/chart/kinds")) {
    const std::vector<Definition> some =
        ParseDefinitions(TextOfFile(file.path()), file.path()).value();
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

Rights RightsOfRole(const std::string& path, std::string_view role) {
  Rights rights;
  const std::vector<std::string> documents = decode::YamlToJson(TextOfFile(path)).value();
  for (const std::string& document : documents) {
    const Json json = ParseJson(document).value();
    if (StringAt(json, {"metadata", "name"}) != role) continue;
    for (const Json& rule : ArrayAt(json, {"rules"})) {
      for (const Json& resource : rule.at("resources")) {
        for (const Json& verb : rule.at("verbs")) {
          rights.insert(RightOn(StringAt(verb, {}), StringAt(rule.at("apiGroups").at(0), {}),
                                StringAt(resource, {})));
        }
      }
    }
  }
  return rights;
}

TEST(RegistryTest, TheShippedRoleReadsEveryKindAndNoOther) {
  std::vector<model::Kind> kinds;
  for (const model::Kind kind : model::AllKinds()) {
    if (!kind->custom) kinds.push_back(kind);
  }
  for (const Definition& definition : ShippedDefinitions()) {
    if (definition.passive) continue;
    kinds.push_back(model::AddCustomKind(definition.names).value());
    for (const ChildGroup& group : definition.children) kinds.push_back(group.kind);
  }
  Rights needed;
  for (const model::Kind kind : kinds) {
    for (const char* verb : {"get", "list", "watch"})
      needed.insert(RightOn(verb, kind->group(), kind->plural));
  }
  kinds = WebhookKinds();
  kinds.push_back(IngressKind());
  for (const model::Kind kind : kinds) needed.insert(RightOn("list", kind->group(), kind->plural));
  EXPECT_EQ(RightsOfRole("deploy/base/monitor-rights.yaml", "truestatus-read"), needed);
}

TEST(RegistryTest, TheShippedRolePatchesEveryKindThatIsNudged) {
  const Rights rights = RightsOfRole("deploy/repair/repair-rights.yaml", "truestatus-repair");
  const model::Cluster cluster = World().Build();
  size_t nudged = 0;
  for (const model::Descriptor& one : model::Registry()) {
    if (!one.kind->judged) continue;
    cluster.ForEachMeta(one.kind, [&](const model::Meta& meta) {
      const verify::Finding finding{.object = {{one.kind, meta.ns, meta.name}}};
      for (const verify::Nudge& nudge : one.nudges(finding, cluster)) {
        const model::Kind kind = nudge.object.kind;
        EXPECT_THAT(rights, testing::Contains(RightOn("patch", kind->group(), kind->plural)));
        ++nudged;
      }
    });
  }
  EXPECT_GT(nudged, 10);
  for (const Definition& definition : ShippedDefinitions()) {
    const model::Kind kind = model::AddCustomKind(definition.names).value();
    EXPECT_EQ(rights.contains(RightOn("patch", kind->group(), kind->plural)), definition.nudge)
        << kind->id();
  }
}

TEST(RegistryTest, AKindIsKnownByItsGroup) {
  EXPECT_EQ(model::KindOf("StatefulSet", "apps/v1"), StatefulSet::kKind);
  EXPECT_EQ(model::KindOf("StatefulSet", "apps.kruise.io/v1beta1"), std::nullopt);
  EXPECT_EQ(model::KindOf("Deployment", "extensions/v1beta1"), Deployment::kKind);
}

TEST(RegistryTest, EveryEdgeLeadsBack) {
  World world;
  world.AddLease("kube-node-lease", "node-1", kNow);
  const model::Cluster cluster = world.Build();
  size_t steps = 0;
  for (const model::Descriptor& one : model::Registry()) {
    cluster.ForEachMeta(one.kind, [&](const model::Meta& meta) {
      const model::ObjectKey from{one.kind, meta.ns, meta.name};
      for (const model::Edge& edge : one.edges) {
        if (edge.relation == model::Relation::kOwnLookup) continue;
        for (const model::ObjectKey& to : verify::Down(cluster, from, edge)) {
          EXPECT_THAT(verify::Up(cluster, to, cluster.FindMeta(to), {one.kind, edge}),
                      testing::Contains(from))
              << from.str() << " to " << to.str();
          ++steps;
        }
      }
    });
  }
  EXPECT_GT(steps, 30);
}

TEST(DerivationsTest, AStatusIsDerivedOnceForEachViewAndTime) {
  const World world;
  const model::Cluster cluster = world.Build();
  status::Derivations kept;
  const auto derived = [&](Time now, status::View view) {
    return &status::Derived<RecountJob>(
        world.job, {.cluster = cluster, .now = now, .view = view, .derivations = &kept});
  };
  const JobRecount* first = derived(kNow, status::View::kReported);
  EXPECT_EQ(first->status.active, 1);
  EXPECT_EQ(derived(kNow, status::View::kReported), first);
  EXPECT_NE(derived(kNow, status::View::kCorrected), first);
  EXPECT_NE(derived(kNow + 1s, status::View::kReported), first);
}

}  // namespace
}  // namespace truestatus::kinds
