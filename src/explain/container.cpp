#include "explain/container.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "explain/warnings.h"

namespace truestatus::explain {
namespace {

using model::ContainerState;
using model::ContainerStatus;

// By then the kubelet has tried for over half a minute, and a slow dependency is no longer the
// likeliest cause.
constexpr int32_t kHopelessRestarts = 3;
constexpr Seconds kHopelessWait{30};

template <size_t kSize>
bool IsAmong(const model::Symbol& word, const std::array<std::string_view, kSize>& words) {
  return std::ranges::find(words, word.view()) != words.end();
}

bool HasWaitedLong(const model::Pod& pod, Time now) {
  const model::Stamp since = std::max(pod.meta.created, pod.containers_ready.since);
  return since && since.time() + kHopelessWait <= now;
}

// "code 137 (OOMKilled)". The runtime's two default reasons add nothing to the code.
std::string ExitText(const ContainerStatus& state) {
  if (!state.exit_code) return "an unknown code";
  const model::Symbol& reason = state.exit_reason;
  const bool telling = !reason.empty() && reason != "Error" && reason != "Completed";
  return telling ? fmt::format("code {} ({})", *state.exit_code, reason.view())
                 : fmt::format("code {}", *state.exit_code);
}

// The runtime wraps its cause in up to four layers that each repeat the image's name.
std::string PullCause(std::string_view message) {
  constexpr std::string_view kAfterQuote = "\": ";
  const size_t last = message.rfind(kAfterQuote);
  if (last != std::string_view::npos) return std::string(message.substr(last + kAfterQuote.size()));
  return message.starts_with("Back-off pulling image") ? "" : std::string(message);
}

Reason ImagePull(const model::Pod& pod, const std::string& label, const ContainerStatus& state,
                 const status::Facts& facts) {
  std::string cause = PullCause(state.message.view());
  // Older kubelets leave the cause out of a back-off.
  if (cause.empty()) cause = PullCause(LatestWarning(facts.cluster, pod.meta, {"Failed"}, "pull"));
  const std::vector<std::string_view> quoted = Split(state.message.view(), '"');
  const bool refused = state.reason == "InvalidImageName" || state.reason == "ErrImageNeverPull" ||
                       cause.ends_with("not found");
  return {.why = Why::kImagePull,
          .summary = fmt::format(
              "{} cannot pull {}", label,
              quoted.size() > 2 ? fmt::format("image {}", quoted[1]) : std::string("its image")),
          .detail = cause.empty() ? state.reason.str() : cause,
          .hopeless = refused || HasWaitedLong(pod, facts.now)};
}

Reason CrashLoop(const model::Pod& pod, const std::string& label, const ContainerStatus& state,
                 const model::Cluster& cluster) {
  std::string detail = Count(state.restart_count, "restart");
  const std::string probe = LatestWarning(cluster, pod.meta, {"Unhealthy"}, "Liveness probe");
  if (!probe.empty()) detail += "; " + probe;
  return {
      .why = Why::kCrashLoop,
      .summary = fmt::format("{} is in a crash loop, and exits with {}", label, ExitText(state)),
      .detail = std::move(detail),
      .hopeless = state.reason == "CrashLoopBackOff" && state.restart_count >= kHopelessRestarts};
}

Reason NotStarted(const model::Pod& pod, const std::string& label, const status::Facts& facts) {
  std::string warning = LatestWarning(
      facts.cluster, pod.meta,
      {"FailedMount", "FailedAttachVolume", "FailedMapVolume", "FailedCreatePodSandBox",
       "FailedCreatePodContainer", "FailedPrepareDynamicResources", "NetworkNotReady"});
  if (!warning.empty()) {
    return {.why = Why::kCannotStart, .summary = label + " cannot start", .detail = warning};
  }
  std::string detail = fmt::format("the pod is {} old", AgeOf(pod.meta.created, facts.now));
  if (const std::string unread = EventsUnread(facts.cluster, pod.meta.ns); !unread.empty()) {
    detail += "; " + unread;
  }
  return {.why = Why::kStarting, .summary = label + " has not started yet", .detail = detail};
}

Reason Waiting(const model::Pod& pod, const std::string& label, const ContainerStatus& state,
               const status::Facts& facts) {
  constexpr std::array<std::string_view, 7> kPullFailures{
      "ErrImagePull",      "ImagePullBackOff",    "InvalidImageName",         "ErrImageNeverPull",
      "ImageInspectError", "RegistryUnavailable", "SignatureValidationFailed"};
  constexpr std::array<std::string_view, 3> kNormal{"", "ContainerCreating", "PodInitializing"};
  if (IsAmong(state.reason, kPullFailures)) return ImagePull(pod, label, state, facts);
  if (state.reason == "CrashLoopBackOff") return CrashLoop(pod, label, state, facts.cluster);
  if (IsAmong(state.reason, kNormal)) return NotStarted(pod, label, facts);
  return {.why = Why::kCannotStart,
          .summary = fmt::format("{} cannot start ({})", label, state.reason.view()),
          .detail = state.message.str(),
          .hopeless = HasWaitedLong(pod, facts.now)};
}

// `probe` is "Startup" or "Readiness", as the kubelet's Events spell it.
Reason Probing(const model::Pod& pod, const std::string& label, const ContainerStatus& state,
               std::string_view probe, const status::Facts& facts) {
  std::string detail = LatestWarning(facts.cluster, pod.meta, {"Unhealthy"},
                                     fmt::format("{} probe", probe), state.since);
  const std::string_view verb = detail.empty() ? "does not pass" : "fails";
  if (const size_t colon = detail.find(": "); colon != std::string::npos)
    detail.erase(0, colon + 2);
  const model::Stamp since = std::max(state.since, pod.containers_ready.since);
  if (detail.empty() && since) detail = "for " + AgeOf(since, facts.now) + " now";
  if (state.restart_count > 0) {
    detail += fmt::format("{}{}, last exit with {}", detail.empty() ? "" : "; ",
                          Count(state.restart_count, "restart"), ExitText(state));
  }
  return {.why = Why::kFailingProbe,
          .summary = fmt::format("{} {} its {} probe", label, verb, Lowercase(probe)),
          .detail = std::move(detail)};
}

Reason Running(const model::Pod& pod, const model::ContainerSpec& container,
               const ContainerStatus& state, const status::Facts& facts) {
  const std::string label = ContainerLabel(container);
  if (container.has_startup_probe && state.started != model::Truth::kTrue) {
    return Probing(pod, label, state, "Startup", facts);
  }
  if (container.has_readiness_probe) return Probing(pod, label, state, "Readiness", facts);
  const bool init = container.role == model::ContainerRole::kInit;
  return {.why = Why::kStarting,
          .summary = label + (init ? " has not finished" : " runs, but is not marked ready"),
          .detail = state.since ? "it started " + AgeOf(state.since, facts.now) + " ago" : ""};
}

}  // namespace

std::string ContainerLabel(const model::ContainerSpec& container) {
  constexpr std::array<std::string_view, 3> kRoles{"container", "init container", "sidecar"};
  return fmt::format("{} {}", kRoles[static_cast<size_t>(container.role)], container.name.view());
}

std::string ContainerStateText(const ContainerStatus* state) {
  if (state == nullptr) return "no status";
  switch (state->state) {
    case ContainerState::kRunning:
      return state->ready ? "running, ready" : "running, not ready";
    case ContainerState::kTerminated:
      return "exited with " + ExitText(*state);
    case ContainerState::kWaiting:
      break;
  }
  return state->reason.empty() ? "waiting" : state->reason.str();
}

Reason WhyContainerNotReady(const model::Pod& pod, const model::ContainerSpec& container,
                            const status::Facts& facts) {
  const std::string label = ContainerLabel(container);
  const ContainerStatus* state = model::FindStatus(pod.containers, container.name);
  if (state == nullptr) return NotStarted(pod, label, facts);
  if (state->state == ContainerState::kWaiting) return Waiting(pod, label, *state, facts);
  if (state->state == ContainerState::kRunning) return Running(pod, container, *state, facts);
  // Between two back-offs, a container in a crash loop is just terminated.
  const bool finished =
      state->exit_code == 0 && pod.spec->restart_policy != model::RestartPolicy::kAlways;
  if (state->restart_count > 0 && !finished) return CrashLoop(pod, label, *state, facts.cluster);
  return {.why = Why::kExited,
          .summary = fmt::format("{} has exited with {}", label, ExitText(*state))};
}

}  // namespace truestatus::explain
