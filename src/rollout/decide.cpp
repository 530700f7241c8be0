#include "rollout/decide.h"

#include <algorithm>

#include "kinds/daemon_set/daemon_set.h"
#include "kinds/deployment/deployment.h"
#include "kinds/replica_set.h"
#include "kinds/stateful_set/stateful_set.h"
#include "report/words.h"
#include "wait/vigil.h"

namespace truestatus::rollout {
namespace {

bool IsCountStuck(const Situation& situation) {
  return situation.assessment.pods_done() && situation.borne_out &&
         std::ranges::any_of(situation.wrong, IsAboutCounts);
}

// Empty unless waiting is shown to be useless.
std::string WhyUseless(const Situation& situation, const Policy& policy) {
  if (situation.assessment.held_by_pause) return "it is paused";
  const bool stuck_pod = std::ranges::any_of(situation.holds, [](const Hold& hold) {
    return hold.reason.why == explain::Why::kStuckNotReady;
  });
  for (const verify::Finding& finding : situation.wrong) {
    if (wait::Blocks(finding, stuck_pod)) return wait::WhyBlocked(finding);
  }
  if (situation.assessment.counts.stage == Stage::kUnobserved) {
    for (const model::StaleCache& cache : situation.stale_caches) {
      if (cache.staleness != model::Staleness::kLagging) return report::StaleCacheText(cache);
    }
    return "";  // The pods are still those of the spec before.
  }
  for (const Hold& hold : situation.holds) {
    if (!hold.reason.hopeless || hold.outdated) continue;
    // Pods that leave give their quota back, so a refusal counts only once all else stands still.
    if (!hold.missing || (situation.holds.size() == 1 && situation.unchanged_for >= policy.grace)) {
      return hold.str();
    }
  }
  return "";
}

}  // namespace

bool IsAboutCounts(const verify::Finding& finding) {
  return finding.rule == kinds::rule::kReplicaSetStatusWrong ||
         finding.rule == kinds::rule::kDeploymentStatusWrong ||
         finding.rule == kinds::rule::kDaemonSetStatusWrong ||
         finding.rule == kinds::rule::kStatefulSetStatusWrong;
}

Decision Decide(const Situation& situation, const Policy& policy) {
  const Assessment& assessment = situation.assessment;
  const Reading& counts = assessment.counts;
  if (counts.stage == Stage::kRefused) return {Action::kFail, counts.line};
  if (counts.stage == Stage::kDone && !assessment.split()) return {Action::kSucceed, counts.line};
  if (IsCountStuck(situation)) return {Action::kOverrule, assessment.pods->line};

  // Most splits are lag, and end within moments. None is acted on before fresh reads bear it out.
  const bool unsettled = assessment.split() && !situation.borne_out;
  if (counts.stage == Stage::kOverdue && !unsettled) return {Action::kFail, counts.line};
  if (unsettled && (!policy.watch || counts.stage == Stage::kOverdue)) return {};

  if (policy.fail_fast && !assessment.pods_done()) {
    if (const std::string why = WhyUseless(situation, policy); !why.empty()) {
      return {Action::kFail, "waiting is useless: " + why};
    }
  }
  if (policy.watch) return {};
  return {Action::kLeave, counts.stage == Stage::kDone ? assessment.pods->line : counts.line};
}

}  // namespace truestatus::rollout
