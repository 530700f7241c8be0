#include "repair/write.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/json.h"
#include "kube/resource.h"
#include "kube/write.h"

namespace truestatus::repair {
namespace {

// Whether the object now bears what the patch sets. Each patch sets a value that is its own: the
// version that it was made for, or the time.
bool BearsPatch(const kube::Client& client, const Step& step, const kube::Patch& patch) {
  constexpr Seconds kPatience{5};
  const Json object =
      client.FetchJson({.path = kube::PathOf(patch.object), .timeout = kPatience}).value_or(Json());
  const Json sent = ParseJson(patch.body).value_or(Json());
  if (StringAt(object, {"metadata", "uid"}) != step.object.uid.view()) return false;
  if (step.is_nudge()) {
    const char* map = step.action == Action::kLabel ? "labels" : "annotations";
    return At(object, {"metadata", map, kNudgeKey}) == At(sent, {"metadata", map, kNudgeKey});
  }
  const Json& ready = ArrayAt(sent, {"status", "conditions"}).front();
  return std::ranges::any_of(ArrayAt(object, {"status", "conditions"}), [&](const Json& held) {
    return std::ranges::all_of(
        std::array{"type", "status", "lastTransitionTime"},
        [&](const char* field) { return At(held, {field}) == At(ready, {field}); });
  });
}

}  // namespace

Fate FateOf(const Error& error) {
  const ErrorCode code = error.code;
  if (code == ErrorCode::kConflict || code == ErrorCode::kNotFound) return Fate::kConflict;
  if (code == ErrorCode::kUnreachable || code == ErrorCode::kServer) return Fate::kUnanswered;
  return Fate::kRefused;
}

Result<Written> Write(const kube::Client& client, const Step& step,
                      const verify::Finding& finding) {
  const Result<Time> now = client.Now();
  RETURN_IF_ERROR(now);
  const kube::Patch patch = PatchOf(step, *now);
  if (const Result<> applied = kube::Apply(client, patch); !applied) {
    const Error& error = applied.error();
    if (FateOf(error) != Fate::kUnanswered || !BearsPatch(client, step, patch)) return Fail(error);
  }

  const Result<> recorded = kube::PostEvent(
      client, {.about = step.object.key,
               .uid = std::string(step.object.uid.view()),
               .reason = step.is_nudge() ? "Nudged" : "ReadyWritten",
               .message = fmt::format("Repair: {}, because {} {} [{}]", Describe(step),
                                      finding.object.key.str(), finding.summary, finding.rule)});
  if (!recorded) return Written{.event_failure = recorded.error()};
  return Written{};
}

}  // namespace truestatus::repair
