#include "live/next_look.h"

#include <gmock/gmock.h>

#include <string>
#include <vector>
#include "kinds/deployment/deployment.h"
#include "kinds/service/service.h"

namespace truestatus::live {
namespace {

using verify::Listing;

using model::Kind;
using model::Symbol;
using testing::ElementsAre;

model::Selector AppIs(std::string_view app) { return {{{"app", app}}}; }

std::vector<std::string> Spelled(const std::vector<Listing>& listings) {
  std::vector<std::string> words;
  words.reserve(listings.size());
  for (const Listing& one : listings) {
    words.push_back(std::string(one.kind->plural) + " " + one.ns + " " +
                    (one.selector ? one.selector->str() : "*"));
  }
  return words;
}

model::Coverage PodsListedIn(std::string_view ns) {
  model::Coverage coverage;
  coverage.Listed(model::Pod::kKind, ns, model::Extent::kProven);
  return coverage;
}

TEST(ListingsBehindTest, AsksWhereANewChildWouldShow) {
  model::Cluster cluster;
  kinds::Deployment deployment;
  deployment.meta = {.ns = Symbol("shop"), .name = Symbol("web")};
  deployment.selector = AppIs("web");
  const kinds::Service without_selector{.meta = deployment.meta};
  cluster.Put(deployment);
  cluster.Put(without_selector);

  EXPECT_THAT(Spelled(verify::ListingsBehind(cluster, model::KeyOf(deployment))),
              ElementsAre("replicasets shop app=web", "pods shop app=web"));
  EXPECT_THAT(Spelled(verify::ListingsBehind(cluster, model::KeyOf(without_selector))),
              ElementsAre("endpointslices shop kubernetes.io/service-name=web"));
}

TEST(ConsolidateTest, DropsRepeatsAndWhatMayNotBeListed) {
  const std::vector<Listing> wanted{{model::Pod::kKind, "shop", AppIs("a")},
                                    {model::Pod::kKind, "shop", AppIs("a")},
                                    {model::Pod::kKind, "bank", AppIs("a")},
                                    {model::Node::kKind}};
  EXPECT_THAT(Spelled(Consolidate(wanted, PodsListedIn("shop"))), ElementsAre("pods shop app=a"));
}

TEST(ConsolidateTest, ManySelectorsBecomeOneList) {
  std::vector<Listing> wanted;
  for (const char* app : {"a", "b", "c", "d", "e", "f"})
    wanted.push_back({model::Pod::kKind, "shop", AppIs(app)});
  EXPECT_THAT(Spelled(Consolidate(wanted, PodsListedIn(""))), ElementsAre("pods shop *"));
}

TEST(ConsolidateTest, ManyNamespacesBecomeOneListOnlyWhereThatIsAllowed) {
  std::vector<Listing> wanted;
  model::Coverage one_by_one;
  for (int i = 0; i < 50; ++i) {
    wanted.push_back({model::Pod::kKind, std::to_string(i)});
    one_by_one.Listed(model::Pod::kKind, std::to_string(i), model::Extent::kProven);
  }
  EXPECT_THAT(Spelled(Consolidate(wanted, PodsListedIn(""))), ElementsAre("pods  *"));
  EXPECT_EQ(Consolidate(wanted, one_by_one).size(), wanted.size());
}

}  // namespace
}  // namespace truestatus::live
