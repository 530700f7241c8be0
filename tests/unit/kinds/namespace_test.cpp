#include <fmt/core.h>
#include <gmock/gmock.h>

#include "kinds/scene.h"

namespace truestatus::kinds {
namespace {

model::Object AggregatedAPI(std::string_view available, std::string_view reason = "Passed") {
  return Stored("apiservice", "v1.example.com",
                fmt::format("spec: {{service: {{namespace: shop, name: front}}}}, status: "
                            "{{conditions: [{{type: Available, status: '{}', reason: {}}}]}}",
                            available, reason));
}

std::string FindingsOnAPI(World world, model::Object api) {
  world.more.push_back(std::move(api));
  return Digest(CheckOf(world.Build(), "apiservice"));
}

TEST(APIServiceTest, AvailableNeedsAServiceWithAReadyEndpoint) {
  const std::string doubted = "suspect apiservice-status-wrong apiservice/v1.example.com";
  EXPECT_EQ(FindingsOnAPI({}, AggregatedAPI("True")), "");
  EXPECT_EQ(FindingsOnAPI({}, AggregatedAPI("False", "FailedDiscoveryCheck")), "");
  EXPECT_EQ(FindingsOnAPI({}, AggregatedAPI("False", "MissingEndpoints")), doubted);
  EXPECT_EQ(FindingsOnAPI({}, AggregatedAPI("False", "ServiceNotFound")),
            "wrong apiservice-status-wrong apiservice/v1.example.com");
  World gone;
  gone.left_out = {model::KeyOf(gone.service)};
  EXPECT_EQ(FindingsOnAPI(gone, AggregatedAPI("True")), doubted);
  EXPECT_EQ(FindingsOnAPI(gone, AggregatedAPI("False", "ServiceNotFound")), "");
  World empty;
  empty.service.selector = {{{"app", "none"}}};
  empty.endpoints.subsets.clear();
  empty.slice.group = {};
  EXPECT_EQ(FindingsOnAPI(empty, AggregatedAPI("True")), doubted);
}

model::Object DeletedNamespace(std::string_view conditions = "") {
  return Stored("ns", "shop",
                fmt::format("metadata: {{deletionTimestamp: '{}'}}, spec: {{finalizers: "
                            "[kubernetes]}}, status: {{phase: Terminating, conditions: [{}]}}",
                            FormatTime(kLongAgo), conditions));
}

TEST(NamespaceTest, ADeletionIsStalledOnlyIfNothingHoldsIt) {
  const auto on = [](auto... objects) { return Digest(CheckOf(Scene(objects...), "ns")); };
  EXPECT_EQ(on(DeletedNamespace()), "suspect namespace-deletion-stalled namespace/shop");
  EXPECT_EQ(Digest(CheckOf(Scene(DeletedNamespace()), "ns", kLongAgo + 9min)), "");
  EXPECT_EQ(on(DeletedNamespace("{type: NamespaceContentRemaining, status: 'True'}")), "");
  EXPECT_EQ(on(DeletedNamespace(), ReadyPod("left")), "");
  EXPECT_EQ(on(DeletedNamespace(), AggregatedAPI("False")), "");
}

TEST(NamespaceTest, ExplainNamesWhatHoldsADeletion) {
  const model::Object ns = DeletedNamespace(
      "{type: NamespaceFinalizersRemaining, status: 'True', reason: Some, message: "
      "example.com/keep in 1 instance}");
  EXPECT_THAT(
      ExplanationOf(Scene(ns, ReadyPod("left"), AggregatedAPI("False", "ServiceNotFound")),
                    model::KeyOf(ns)),
      testing::AllOf(
          testing::HasSubstr("example.com/keep"), testing::HasSubstr("pod/left"),
          testing::HasSubstr("v1.example.com: ServiceNotFound: it is served by service/front")));
}

}  // namespace
}  // namespace truestatus::kinds
