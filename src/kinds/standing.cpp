#include "kinds/standing.h"

#include <fmt/core.h>

#include "base/text.h"
#include "explain/tree_builder.h"
#include "kinds/rollout/assess.h"
#include "model/volume.h"
#include "report/words.h"

namespace truestatus::kinds {
namespace {

using explain::Why;

// An operator in the same release may be about to write the Secret.
constexpr Seconds kMountTried{15};
// The kubelet's longest pause between two tries of a mount, and so between two Events.
constexpr Seconds kMountPause{130};
constexpr Seconds kFreshMountEvent{10};
// Its Events are thinned out to one in five minutes.
constexpr Seconds kMountEventLife = Seconds{300} + kMountPause;

std::optional<explain::Crash> CrashIn(const model::Pod& pod) {
  std::optional<explain::Crash> crash;
  for (const model::ContainerSpec& container : pod.spec->containers) {
    const model::ContainerStatus* state = model::FindStatus(pod.containers, container.name);
    if (state == nullptr || state->ready || !state->exit_code) continue;
    if (*state->exit_code == 0 && (state->restart_count == 0 || crash)) continue;
    crash = {model::KeyOf(pod), container.name, state->state == model::ContainerState::kRunning};
    if (*state->exit_code != 0) break;
  }
  return crash;
}

// We read no Secret, so only the kubelet's Event tells, and that may be from before the cure.
void NoteMissingVolume(const model::Pod& pod, const status::Facts& facts, Standing& standing) {
  for (const model::Event* event : facts.cluster.WarningsAbout(pod.meta)) {
    const std::string_view message = event->message.view();
    const bool secret = message.find(": secret \"") != std::string_view::npos;
    const bool config_map = message.find(": configmap \"") != std::string_view::npos;
    const Seconds age = facts.now - event->meta.touched.time();
    if (event->reason != "FailedMount" || !message.ends_with("\" not found") ||
        !(secret || config_map) || age > kMountEventLife) {
      continue;
    }
    standing.code = secret ? "missing-secret" : "missing-configmap";
    standing.detail = message;
    if (event->meta.touched < pod.meta.created.After(kMountTried)) continue;
    standing.state = State::kFailed;
    standing.patience = age > kFreshMountEvent ? kMountPause : Seconds{0};
    return;
  }
}

// The same, where a variable names it.
void NoteMissingVariable(Standing& standing) {
  if (!standing.detail.ends_with("\" not found")) return;
  if (standing.detail.starts_with("secret \"")) standing.code = "missing-secret";
  if (standing.detail.starts_with("configmap \"")) standing.code = "missing-configmap";
}

Standing StandingFor(const explain::Reason& reason) {
  return {reason.hopeless ? State::kFailed : State::kWaiting, std::string(Name(reason.why)),
          reason.summary, reason.detail};
}

Standing StandingOfHold(explain::TreeBuilder& builder, const Hold& hold) {
  const auto* pod = builder.cluster().Find<model::Pod>(hold.pod.ns, hold.pod.name);
  Standing standing =
      pod != nullptr ? StandingOfPod(builder, *pod, hold.reason) : StandingFor(hold.reason);
  standing.summary = hold.who + ": " + standing.summary;
  return standing;
}

// " (status.numberAvailable is 1, should be 2)"
std::string WrongFields(explain::TreeBuilder& builder, const model::ObjectKey& key) {
  std::vector<std::string> fields;
  explain::Walk(explain::BuildTree(builder, key), [&](const explain::TreeNode& branch) {
    if (!branch.judgement) return;
    for (const verify::Finding& finding : branch.judgement->findings) {
      for (const verify::Field& field : finding.fields) {
        fields.push_back((finding.object.key == key ? "" : branch.label + ": ") +
                         report::FieldText(field));
      }
    }
  });
  return fields.empty() ? "" : " (" + Join(fields, "; ") + ")";
}

}  // namespace

Standing Unobserved(const model::Meta& meta) {
  return {State::kWaiting, std::string(explain::kUnobserved),
          fmt::format("its controller has not reported on generation {}", meta.generation)};
}

Standing StandingOfPod(explain::TreeBuilder& builder, const model::Pod& pod,
                       const explain::Reason& reason) {
  Standing standing = StandingFor(reason);
  standing.crash = CrashIn(pod);
  if (reason.why == Why::kCannotStart) {
    NoteMissingVariable(standing);
    NoteMissingVolume(pod, builder.facts(), standing);
  }
  if (reason.why != Why::kUnschedulable) return standing;
  for (const model::Symbol& name : pod.claims) {
    const model::ObjectKey key{model::PersistentVolumeClaim::kKind, pod.meta.ns, name};
    Standing claim = explain::StandingOf(builder, key);
    claim.summary = fmt::format("it needs {}: {}", key.str(), claim.summary);
    if (claim.state == State::kFailed) return claim;
  }
  return standing;
}

Standing StandingOfFailedPod(const model::Pod& pod) {
  Standing standing{
      .state = State::kFailed, .code = "failed", .final = true, .crash = CrashIn(pod)};
  const std::string name = model::KeyOf(pod).str();
  if (!pod.reason.empty() || !standing.crash) {
    standing.summary = name + " has failed";
    if (!pod.reason.empty()) standing.summary += fmt::format(" ({})", pod.reason.view());
    standing.detail = pod.message.str();
    return standing;
  }
  const model::ContainerStatus& state = *FindStatus(pod.containers, standing.crash->container);
  standing.code = "exited";
  standing.summary = fmt::format("container {} of {} exited with {}", state.name.view(), name,
                                 state.exit_code.value_or(0));
  if (!state.exit_reason.empty() && state.exit_reason != "Error") {
    standing.summary += fmt::format(" ({})", state.exit_reason.view());
  }
  return standing;
}

Standing HeldBy(explain::TreeBuilder& builder, std::span<const Hold> holds,
                const std::string& glance) {
  Standing worst{State::kWaiting, "under-way"};
  int worst_rank = 0;
  for (const Hold& hold : holds) {
    Standing one = StandingOfHold(builder, hold);
    // The rollout may be the cure of an old pod, and pods that leave give their quota back.
    if (hold.outdated || (hold.missing && holds.size() > 1)) one.state = State::kWaiting;
    if (hold.missing) one.patience = builder.grace();
    const Why why = hold.reason.why;
    const bool routine =
        why == Why::kStarting || why == Why::kNotCreated || why == Why::kTerminating;
    const int rank = one.state == State::kFailed ? 4 : !routine ? 3 : hold.missing ? 1 : 2;
    if (rank <= worst_rank) continue;
    worst = std::move(one);
    worst_rank = rank;
  }
  worst.summary = worst.summary.empty() ? glance : glance + "; " + worst.summary;
  return worst;
}

Standing StandingOfRollout(explain::TreeBuilder& builder, const model::Object& workload,
                           const std::string& glance) {
  const model::ObjectKey key = model::KeyOf(workload);
  const Assessment assessment = Assess(workload, builder.facts(), ReadCountsOfAnyStrategy);
  const Stage counted = assessment.counts.stage;
  if (counted == Stage::kUnobserved) return Unobserved(model::MetaOf(workload));
  Standing standing{State::kDone, "rolled-out", glance};
  if (assessment.pods.value_or(assessment.counts).stage != Stage::kDone) {
    standing = HeldBy(builder, FindHolds(builder, key), glance);
    if (standing.state != State::kFailed && counted == Stage::kOverdue) {
      standing.state = State::kFailed;
      standing.code = "deadline-exceeded";
      standing.summary = "it has exceeded its progress deadline at " + standing.summary;
      standing.patience = {};
    } else if (assessment.held_by_pause) {
      standing = {State::kFailed, "paused", "it is paused at " + glance};
    }
  } else if (counted != Stage::kDone) {
    standing.status_behind = true;
    standing.detail = "its status does not say so" + WrongFields(builder, key);
  }
  standing.verified = assessment.pods.has_value();
  if (!standing.verified) standing.summary += ", by its status alone, since its pods were not read";
  return standing;
}

}  // namespace truestatus::kinds
