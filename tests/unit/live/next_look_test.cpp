#include "live/next_look.h"

#include <gmock/gmock.h>

#include <string>
#include <vector>

namespace truestatus::live {
namespace {

using model::Kind;
using model::Symbol;
using testing::ElementsAre;

model::Selector AppIs(std::string_view app) { return {{{"app", app}}}; }

std::vector<std::string> Spelled(const std::vector<Listing>& listings) {
  std::vector<std::string> words;
  words.reserve(listings.size());
  for (const Listing& one : listings) {
    words.push_back(std::string(Info(one.kind).plural) + " " + one.ns + " " +
                    (one.selector ? one.selector->str() : "*"));
  }
  return words;
}

model::Coverage PodsListedIn(std::string_view ns) {
  model::Coverage coverage;
  coverage.Listed(Kind::kPod, ns, model::Extent::kProven);
  return coverage;
}

TEST(ListingsOfChildrenTest, AsksWhereANewChildWouldShow) {
  model::Cluster cluster;
  model::Deployment deployment;
  deployment.meta = {.ns = Symbol("shop"), .name = Symbol("web")};
  deployment.selector = AppIs("web");
  const model::Service without_selector{.meta = deployment.meta};
  cluster.Put(deployment);
  cluster.Put(without_selector);

  EXPECT_THAT(Spelled(ListingsOfChildren(cluster, std::array{KeyOf(deployment)})),
              ElementsAre("pods shop app=web", "replicasets shop app=web"));
  EXPECT_THAT(Spelled(ListingsOfChildren(cluster, std::array{KeyOf(without_selector)})),
              ElementsAre("endpointslices shop kubernetes.io/service-name=web"));
}

TEST(ConsolidateTest, DropsRepeatsAndWhatMayNotBeListed) {
  const std::vector<Listing> wanted{{Kind::kPod, "shop", AppIs("a")},
                                    {Kind::kPod, "shop", AppIs("a")},
                                    {Kind::kPod, "bank", AppIs("a")},
                                    {Kind::kNode}};
  EXPECT_THAT(Spelled(Consolidate(wanted, PodsListedIn("shop"))), ElementsAre("pods shop app=a"));
}

TEST(ConsolidateTest, ManySelectorsBecomeOneList) {
  std::vector<Listing> wanted;
  for (const char* app : {"a", "b", "c", "d", "e", "f"})
    wanted.push_back({Kind::kPod, "shop", AppIs(app)});
  EXPECT_THAT(Spelled(Consolidate(wanted, PodsListedIn(""))), ElementsAre("pods shop *"));
}

TEST(ConsolidateTest, ManyNamespacesBecomeOneListOnlyWhereThatIsAllowed) {
  std::vector<Listing> wanted;
  model::Coverage one_by_one;
  for (int i = 0; i < 50; ++i) {
    wanted.push_back({Kind::kPod, std::to_string(i)});
    one_by_one.Listed(Kind::kPod, std::to_string(i), model::Extent::kProven);
  }
  EXPECT_THAT(Spelled(Consolidate(wanted, PodsListedIn(""))), ElementsAre("pods  *"));
  EXPECT_EQ(Consolidate(wanted, one_by_one).size(), wanted.size());
}

}  // namespace
}  // namespace truestatus::live
