#include "wait/vigil.h"

#include <algorithm>
#include <array>
#include <utility>

#include "kinds/deployment/deployment.h"
#include "kinds/pod/pod.h"
#include "verify/rules.h"

namespace truestatus::wait {
namespace {

constexpr Duration kTick{50};
// Less than `caches` allows, since we have been waiting already and a timeout may be near.
constexpr Seconds kProbePatience{5};

}  // namespace

bool Scrutiny::Answers(const live::Leads& leads) const {
  return std::ranges::all_of(leads.kinds,
                             [&](auto kind) { return probed.Answer(leads, kind, evidence); });
}

Result<> Synced(const live::Informer& informer) {
  Result<> synced = informer.HasSynced();
  return synced || synced.error().code == ErrorCode::kForbidden ? Result<>() : synced;
}

bool Blocks(const verify::Finding& finding, bool stuck_pod) {
  if (finding.rule == kinds::rule::kPodStuckNotReady) return stuck_pod;
  if (finding.rule == verify::rule::kSpecNotObserved ||
      finding.rule == kinds::rule::kDeploymentScaleIgnored) {
    return true;
  }
  return finding.cause && (finding.cause->kind == verify::CauseKind::kStaleCache ||
                           finding.cause->kind == verify::CauseKind::kEtcdRestored ||
                           finding.cause->kind == verify::CauseKind::kControllerManagerStopped);
}

std::string WhyBlocked(const verify::Finding& finding) {
  const std::string why = finding.object.key.str() + " " + finding.summary;
  return finding.cause ? why + ": " + finding.cause->summary : why;
}

void Vigil::Tick(bool wants_verdicts) {
  // Verdicts need the Leases, which are a large cluster's busiest watch. A healthy release is
  // spared it.
  if (wants_verdicts && !std::exchange(judging_, true)) {
    for (const auto& leases : live::CollectionsOf(std::array{model::Lease::kKind}, "")) {
      engine_.informer().Add(leases);
    }
  }
  // Any change may be the last that is waited for, until Leases bring them without end.
  engine_.Wait(kTick, /*eager=*/!judging_);
  scrutiny_.report.reset();
  if (judging_ && engine_.informer().HasSynced()) scrutiny_.report = engine_.Judge();
  if (scrutiny_.report && engine_.informer().WidenFor(*scrutiny_.report)) scrutiny_.report.reset();
}

void Vigil::Probe(const live::Leads& leads) {
  if (std::optional<live::CacheEvidence> evidence = probe_.Take()) {
    scrutiny_.probed = probing_;
    scrutiny_.evidence = *std::move(evidence);
  }
  if (leads.kinds.empty()) {
    probe_.Cancel();
    scrutiny_.probed = {};
    scrutiny_.evidence = {};
  } else if (!probe_.started() && (probe_timer_.Due(clock_.Now()) || !scrutiny_.Answers(leads))) {
    probing_ = leads;
    probe_.Start([leads, client = engine_.informer().client()](const std::stop_token& stop) {
      return live::ProbeLeads(client.Cancellable(stop), {}, leads, kProbePatience);
    });
  }
  engine_.SetStaleCaches(scrutiny_.evidence.proofs);
}

}  // namespace truestatus::wait
