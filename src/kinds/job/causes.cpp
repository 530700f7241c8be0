#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "kinds/describe.h"
#include "kinds/job/job.h"

namespace truestatus::kinds {
namespace {

// From this release, the API server validates a Job's status.
constexpr int kFirstMinorToRefuse = 32;

struct Release {
  int minor = 0;
  int64_t patch = 0;

  auto operator<=>(const Release&) const = default;
};

// From "v1.33.4-eks-1".
std::optional<Release> ParseRelease(std::string_view version) {
  const std::optional<int> minor = model::MinorVersion(version);
  if (!minor) return std::nullopt;
  const std::vector<std::string_view> parts = Split(version, '.');
  const std::string_view rest = parts.size() > 2 ? parts[2] : "";
  return Release{*minor,
                 ParseInteger(rest.substr(0, rest.find_first_not_of("0123456789"))).value_or(0)};
}

// The API server's, or else the newest kubelet's.
std::optional<Release> ReleaseOf(const model::Cluster& cluster) {
  std::optional<Release> release = ParseRelease(cluster.server_version);
  if (release) return release;
  for (const model::Node* node : cluster.All<model::Node>()) {
    release = std::max(release, ParseRelease(node->kubelet_version.view()));
  }
  return release;
}

bool MayRefuseResuming(const model::Cluster& cluster) {
  constexpr std::array<Release, 3> kFixes{{{32, 10}, {33, 6}, {34, 2}}};
  const std::optional<Release> release = ReleaseOf(cluster);
  return !release || std::ranges::any_of(kFixes, [&](const Release& fix) {
    return release->minor == fix.minor && *release < fix;
  });
}

// The controller has made a pod since the Job was resumed, so it is neither stopped nor blind.
bool IsResumedInVain(const Job& job, const JobRecount& recount) {
  return !job.suspend && job.started && model::FindCondition(job.conditions, "Suspended").holds() &&
         (recount.status.active > job.status.active || !recount.uncounted.empty());
}

// kubernetes#139428. Which patches of 1.34 to 1.36 have the fix is not asked: with it, a status
// does not trail a failed pod.
bool MayRefuseInBackOff(std::optional<int> minor) {
  constexpr int kFirstFixedMinor = 37;
  return !minor || (minor >= kFirstMinorToRefuse && minor < kFirstFixedMinor);
}

}  // namespace

std::optional<verify::Cause> FindRefusedWrite(const Job& job, const JobRecount& recount,
                                              Inquiry& inquiry) {
  if (IsResumedInVain(job, recount) && MayRefuseResuming(inquiry.cluster())) {
    return verify::Cause{
        verify::CauseKind::kStatusWriteRefused, "",
        "the controller has resumed it, but the API server refuses the status that would "
        "say so, because that moves status.startTime",
        "No nudge helps. Upgrade to a release with the fix for kubernetes#134521 (1.32.10, "
        "1.33.6, 1.34.2 or later); until then, create the Job anew once its pods have done "
        "their work."};
  }
  const model::Stamp end = BackOffEnd(job, recount);
  if (end <= inquiry.now() || recount.status.ready == 0 || job.suspend ||
      !MayRefuseInBackOff(inquiry.context().minor)) {
    return std::nullopt;
  }
  inquiry.WakeAt(end);
  return verify::Cause{
      verify::CauseKind::kStatusWriteRefused, "",
      "while it backs off after a failed pod, the controller writes active=0, and the API "
      "server refuses that beside ready pods (kubernetes#139428)",
      fmt::format("No nudge helps. The status catches up when the back-off ends, by {}. "
                  "Never strip the finalizers: results get lost.",
                  FormatTime(end.time()))};
}

}  // namespace truestatus::kinds
