#include <gtest/gtest.h>

#include "base/json.h"
#include "capture/strip.h"
#include "kinds/custom/catalog.h"

namespace truestatus::capture {
namespace {

TEST(StripCustomTest, KeepsOnlyWhatTheDefinitionReads) {
  ASSERT_TRUE(kinds::Define(R"(
apiVersion: example.com/v1
kind: Vault
plural: vaults
done:
- status.ready >= len(spec.pods)
- spec.backup or metadata.annotations[example.com/paused]
- status.primary in spec.pods[*].name
)",
                            "vault.yaml"));
  const Json kept = Strip(model::KindWithId("Vault.example.com").value(), R"({
    "metadata": {"name": "a", "annotations": {"example.com/paused": "no", "token": "SECRET"}},
    "spec": {"password": "SECRET", "backup": {"key": "SECRET"}, "pods": [{"name": "a-0", "env": "SECRET"}]},
    "status": {"ready": 1, "url": "SECRET", "conditions": [{"type": "Ready", "message": "SECRET"}]}})")
                        .value();
  EXPECT_EQ(DumpJson(kept).find("SECRET"), std::string::npos) << kept;
  EXPECT_EQ(kept["spec"], ParseJson(R"({"pods": [{"name": "a-0"}], "backup": {}})").value());
  EXPECT_EQ(kept["metadata"]["annotations"]["example.com/paused"], "no");
  EXPECT_EQ(kept["metadata"]["name"], "a");
  EXPECT_EQ(kept["status"]["ready"], 1);
}

}  // namespace
}  // namespace truestatus::capture
