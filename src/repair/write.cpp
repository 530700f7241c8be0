#include "repair/write.h"

#include <fmt/core.h>

#include "kube/write.h"

namespace truestatus::repair {

Result<Written> Write(const kube::Client& client, const Step& step,
                      const verify::Finding& finding) {
  const Result<Time> now = client.Now();
  RETURN_IF_ERROR(now);
  RETURN_IF_ERROR(kube::Apply(client, PatchOf(step, *now)));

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
