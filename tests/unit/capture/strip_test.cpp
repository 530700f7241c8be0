#include "capture/strip.h"

#include <gmock/gmock.h>

#include "base/json.h"
#include "decode/decoder.h"
#include "kinds/replica_set.h"

namespace truestatus::capture {
namespace {

using model::Kind;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kLeakyPodSpec = R"({
  "volumes": [{"name": "v", "secret": {"secretName": "PRIVATE"}}],
  "ephemeralContainers": [{"name": "debug", "command": ["PRIVATE"]}],
  "initContainers": [{"name": "init", "args": ["PRIVATE"]}],
  "containers": [{
    "name": "main", "image": "PRIVATE", "command": ["PRIVATE"],
    "env": [{"name": "PRIVATE", "value": "PRIVATE"}],
    "lifecycle": {"preStop": {"exec": {"command": ["PRIVATE"]}}},
    "readinessProbe": {"httpGet": {"httpHeaders": [{"name": "Key", "value": "PRIVATE"}]}}}]})";

// An object with something private wherever any kind could have it.
Json LeakyObject() {
  Json object = ParseJson(R"({
    "metadata": {
      "name": "web",
      "annotations": {"note": "PRIVATE", "deployment.kubernetes.io/revision": "2",
                      "control-plane.alpha.kubernetes.io/leader": "PRIVATE",
                      "endpoints.kubernetes.io/last-change-trigger-time": "PRIVATE"},
      "managedFields": [{"fieldsV1": {"f:spec": {"k:{\"name\":\"PRIVATE\"}": {}}}}]},
    "message": "exec: PRIVATE not found", "fieldOfTomorrow": "PRIVATE",
    "status": {
      "message": "PRIVATE", "conditions": [{"type": "Ready", "message": "PRIVATE"}],
      "containerStatuses": [{"name": "main", "state": {"waiting": {"message": "PRIVATE"}},
                             "lastState": {"terminated": {"message": "PRIVATE"}}}]}})")
                    .value();
  const Json spec = ParseJson(kLeakyPodSpec).value();
  object["spec"] = spec;
  object["spec"]["template"] = {{"metadata", {{"annotations", {{"note", "PRIVATE"}}}}},
                                {"spec", spec}};
  object["data"] = {{"password", "PRIVATE"}, {"spec", {{"template", object["spec"]["template"]}}}};
  return object;
}

std::string Stripped(Kind kind, const Json& object) {
  return DumpJson(Strip(kind, DumpJson(object)).value());
}

TEST(StripTest, KeepsNothingPrivateOfAnyKind) {
  for (const model::Kind kind : model::AllKinds()) {
    const std::string text = Stripped(kind, LeakyObject());
    EXPECT_THAT(text, Not(HasSubstr("PRIVATE"))) << kind->name;
    EXPECT_THAT(text, HasSubstr(R"("deployment.kubernetes.io/revision":"2")")) << kind->name;
  }
}

TEST(StripTest, ATemplateKeepsItsDigest) {
  const auto digest = [](const std::string& json) {
    const model::Object object = decode::Decoder().Object(json, kinds::ReplicaSet::kKind).value();
    return object.As<kinds::ReplicaSet>()->pod_template.digest;
  };
  Json one = LeakyObject();
  one["metadata"].erase("annotations");
  Json other = one;
  other["spec"]["template"]["spec"]["containers"][0]["env"][0]["value"] = "another";
  EXPECT_EQ(digest(Stripped(kinds::ReplicaSet::kKind, one)), digest(DumpJson(one)));
  EXPECT_NE(digest(Stripped(kinds::ReplicaSet::kKind, one)),
            digest(Stripped(kinds::ReplicaSet::kKind, other)));
}

TEST(StripTest, OfAMessageOnlyKnownPartsStay) {
  const auto kept = [](const char* reason, const char* message) {
    const Json event{{"reason", reason}, {"message", message}};
    return StringAt(Strip(model::Event::kKind, DumpJson(event)).value(), {"message"});
  };
  EXPECT_EQ(kept("FailedCreate",
                 R"(pods "a" is forbidden: exceeded quota: small, requested: cpu=1 PRIVATE)"),
            "exceeded quota: small, requested: cpu=1");
  EXPECT_EQ(kept("Unhealthy", "exceeded quota: https://example.com/?key=PRIVATE"),
            "(not captured)");
  EXPECT_EQ(kept("ContainersNotReady", "containers with unready status: [app proxy]"),
            "containers with unready status: [app proxy]");
  EXPECT_EQ(kept("ContainersNotReady", "containers with unready status: [key=PRIVATE]"),
            "(not captured)");
}

}  // namespace
}  // namespace truestatus::capture
