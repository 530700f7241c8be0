#include "model/cluster.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <set>

#include "kinds/disruption_budget/disruption_budget.h"
#include "kinds/replica_set.h"
#include "support/objects.h"

namespace truestatus::model {
namespace {

template <typename Objects>
std::multiset<std::string> NamesOf(const Objects& objects) {
  std::multiset<std::string> names;
  for (const auto* object : objects) names.insert(object->meta.name.str());
  return names;
}

Labels LabelsFor(unsigned bits) {
  return {{"app", bits % 2 == 0 ? "web" : "db"}, {"tier", bits / 2 % 2 == 0 ? "front" : "back"}};
}

Selector SelectorFor(unsigned bits) {
  const Requirement either{Symbol("app"), Operator::kIn, {Symbol("web"), Symbol("db")}};
  const Requirement not_web{Symbol("app"), Operator::kNotIn, {Symbol("web")}};
  const std::array<Selector, 5> selectors{
      {{LabelsFor(bits)}, {{}, {either}}, {{}, {not_web}}, {}, {.absent = true}}};
  return selectors[bits % selectors.size()];
}

TEST(ClusterTest, IndexesAgreeWithASearchAfterAnyChanges) {
  EXPECT_TRUE(rc::check([](const std::vector<std::array<uint8_t, 3>>& changes) {
    Cluster cluster;
    for (const auto& [action, number, bits] : changes) {
      const std::string name = std::to_string(number % 5);
      if (action % 5 < 2) cluster.Put(ReadyPod(name, LabelsFor(bits)));
      if (action % 5 == 2)
        cluster.Put(kinds::PodDisruptionBudget{MetaNamed(name), SelectorFor(bits)});
      if (action % 5 == 3) cluster.Erase({model::Pod::kKind, Shop(), Symbol(name)});
      if (action % 5 == 4) cluster.Erase({kinds::PodDisruptionBudget::kKind, Shop(), Symbol(name)});
    }
    std::multiset<std::string> by_search;
    std::multiset<std::string> from_pods;
    std::multiset<std::string> from_budgets;
    for (const kinds::PodDisruptionBudget* budget : cluster.All<kinds::PodDisruptionBudget>()) {
      const auto matching = NamesOf(cluster.PodsMatching(Shop(), budget->selector));
      for (const Pod* pod : cluster.All<Pod>()) {
        const std::string pair = budget->meta.name.str() + pod->meta.name.str();
        if (budget->selector.Matches(pod->meta.labels)) by_search.insert(pair);
        if (matching.count(pod->meta.name.str()) == 1) from_budgets.insert(pair);
        if (NamesOf(cluster.Selecting<kinds::PodDisruptionBudget>(*pod))
                .count(budget->meta.name.str()) == 1) {
          from_pods.insert(pair);
        }
      }
    }
    RC_ASSERT(from_pods == by_search);
    RC_ASSERT(from_budgets == by_search);
    RC_ASSERT(cluster.PodsOn(Symbol("node-1")).size() == cluster.Count(model::Pod::kKind));
  }));
}

TEST(ClusterTest, AnOwnerInAnotherNamespaceOwnsNothing) {
  const auto set = WorkloadNamed<kinds::ReplicaSet>("web", "web");
  Pod copy = PodOf(set, "copy");
  copy.meta.ns = Symbol("elsewhere");
  const Cluster cluster = ClusterOf(PodOf(set, "own"), copy);
  EXPECT_EQ(NamesOf(cluster.OwnedBy<model::Pod>(set.meta)), std::multiset<std::string>{"own"});
}

TEST(CoverageTest, AFailedListOutweighsAnAssumptionButNotAProof) {
  Coverage coverage;
  coverage.Failed(model::Pod::kKind, "shop", "unreadable", "pods.json");
  coverage.Listed(model::Pod::kKind, "shop", Extent::kAssumed);
  coverage.Listed(model::Pod::kKind, "", Extent::kAssumed);
  EXPECT_EQ(coverage.Of(model::Pod::kKind, "shop"), Extent::kAbsent);
  EXPECT_EQ(coverage.Of(model::Pod::kKind, "other"), Extent::kAssumed);
  EXPECT_EQ(coverage.Failures(), (std::vector<Gap>{{"Pod", "shop", "unreadable", "pods.json"}}));

  coverage.Listed(model::Pod::kKind, "", Extent::kProven);
  EXPECT_EQ(coverage.Of(model::Pod::kKind, "shop"), Extent::kProven);
  EXPECT_TRUE(coverage.Failures().empty());
}

TEST(ClusterTest, AnOwnerWithNoNamespaceOwnsInAny) {
  const Meta owner{.name = Symbol("pool"), .uid = Symbol("pool-uid")};
  Cluster cluster;
  for (const char* ns : {"one", "two", "three"}) {
    kinds::ReplicaSet set{{MetaNamed("web")}};
    set.meta.ns = Symbol(ns);
    if (set.meta.ns != "two") set.meta.owner = {.name = owner.name, .uid = owner.uid};
    cluster.Put(set);
  }
  std::set<std::string> namespaces;
  for (const ObjectKey& key : cluster.Owned(kinds::ReplicaSet::kKind, owner))
    namespaces.insert(key.ns.str());
  EXPECT_EQ(namespaces, (std::set<std::string>{"one", "three"}));
}

TEST(ClusterTest, ANamesakeIsNotTheOwner) {
  kinds::ReplicaSet set{{MetaNamed("web")}};
  const Pod pod = PodOf(set, "a");
  EXPECT_EQ(ClusterOf(set).OwnerOf(pod.meta), KeyOf(set));
  set.meta.uid = Symbol("another");
  EXPECT_EQ(ClusterOf(set).OwnerOf(pod.meta), std::nullopt);
}

}  // namespace
}  // namespace truestatus::model
