#include <gtest/gtest.h>

#include "decode/decoder.h"
#include "model/pod.h"

namespace truestatus::decode {
namespace {

model::Pod PodFrom(const std::string& metadata, const std::string& rest) {
  const std::string json = R"({"metadata": {"name": "web")" + metadata + "}, " + rest + "}";
  return *Decoder().Object(json, model::Pod::kKind).value().As<model::Pod>();
}

TEST(PodFieldsTest, KeepsFinalizersOnlyOfAPodThatIsBeingDeleted) {
  const std::string held = R"(, "finalizers": ["example.com/hold"])";
  EXPECT_TRUE(PodFrom(held, R"("spec": {})").meta.finalizers.empty());
  const model::Pod pod =
      PodFrom(held + R"(, "deletionTimestamp": "2026-03-01T12:00:30Z")", R"("spec": {})");
  EXPECT_TRUE(pod.meta.finalizers.Find("example.com/hold"));
}

TEST(PodFieldsTest, NoticesAMessageThatBlamesAContainerOutsideTheSpec) {
  for (const auto& [message, hidden] :
       {std::pair{"containers with unready status: [app]", false},
        std::pair{"containers with unready status: [app proxy]", true},
        std::pair{"containers with unready status: []", false},
        std::pair{"something else: [proxy]", false}}) {
    const model::Pod pod = PodFrom("", R"("spec": {"containers": [{"name": "app"}]},
        "status": {"conditions": [{"type": "Ready", "status": "False", "message": ")" +
                                           std::string(message) + R"("}]})");
    EXPECT_EQ(pod.blames_hidden_container, hidden) << message;
  }
}

}  // namespace
}  // namespace truestatus::decode
