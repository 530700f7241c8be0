#include "model/refusal.h"

#include <gtest/gtest.h>

namespace truestatus::model {
namespace {

TEST(RefusalTest, KeepsTheKnownPartsAndNoFreeText) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {R"m((combined from similar events): Error creating: pods "a" is forbidden: exceeded quota: q, )m"
       "requested: limits.cpu=500m,pods=1, used: limits.cpu=2,pods=5, limited: limits.cpu=2,pods=5",
       "exceeded quota: q, requested: limits.cpu=500m,pods=1, used: limits.cpu=2,pods=5, limited: "
       "limits.cpu=2,pods=5"},
      {"create Pod db-0 in StatefulSet db failed error: failed to create PVC data-db-0: "
       R"(persistentvolumeclaims "data-db-0" is forbidden: exceeded quota: disk, requested: requests.storage=1Gi)",
       "exceeded quota: disk, requested: requests.storage=1Gi"},
      {R"(pods "a" is forbidden: failed quota: q: must specify cpu for: main)",
       "failed quota: q: must specify"},
      {R"(pods "a" is forbidden: violates PodSecurity "restricted:v1.30": SECRET)",
       R"(violates PodSecurity "restricted:v1.30")"},
      {R"(Internal error occurred: failed calling webhook "a.b": Post "https://h/?key=SECRET")",
       R"(failed calling webhook "a.b")"},
      {R"(pods "a" is forbidden: ValidatingAdmissionPolicy 'p' with binding 'b' denied request: SECRET)",
       "ValidatingAdmissionPolicy 'p'"},
      {R"(pods "a-" is forbidden: error looking up service account shop/app: not found)",
       "error looking up service account shop/app"},
      {R"(pods "a-" is forbidden: no PriorityClass with name high was found)",
       "no PriorityClass with name high was found"},
      // Other people's words, which may quote ours.
      {R"(Error creating: admission webhook "a.b" denied the request: exceeded quota: SECRET)",
       R"(admission webhook "a.b" denied the request)"},
      {"exceeded quota: q, requested: key=SECRET and more", "exceeded quota: q"},
      {"Readiness probe failed: exceeded quota: https://h/?key=SECRET", ""},
      {R"(Error creating: Pod "a" is invalid: value: "pods x is forbidden: exceeded quota: SECRET")",
       ""},
      {"", ""},
  };
  for (const auto& [message, kept] : cases) {
    EXPECT_EQ(ParseRefusal(message).str(), kept);
    EXPECT_EQ(ParseRefusal(kept).str(), kept);
  }
}

}  // namespace
}  // namespace truestatus::model
