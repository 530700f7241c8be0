#include <fmt/core.h>

#include <algorithm>

#include "kinds/describe.h"
#include "kinds/pod/pod.h"
#include "status/pod.h"
#include "verify/causes.h"
#include "verify/kubelet_advice.h"

namespace truestatus::kinds {
namespace {

// Only for a static pod does /pods give the kubelet's own status; for others it echoes the API.
void CheckStaticPod(const model::Pod& mirror, const model::Pod& listed, Inquiry& inquiry) {
  if (listed.meta.uid != mirror.meta.annotations[model::annotation::kConfigMirror]) return;
  // A list with no container statuses is the manifest alone. Else it is nearer to the facts.
  const bool list_is_blank = listed.containers.empty();
  const model::Pod& wrong = list_is_blank ? listed : mirror;
  const model::Pod& right = list_is_blank ? mirror : listed;
  Finding finding{.rule = rule::kStaticPodMismatch,
                  .blame = {std::string(verify::kKubelet), mirror.node.str()}};
  if (listed.phase != mirror.phase) {
    finding.fields.push_back({"status.phase", std::string(model::Name(wrong.phase)),
                              std::string(model::Name(right.phase))});
  } else if (!list_is_blank && listed.ready.holds() != mirror.ready.holds() &&
             !status::IsMarkedByNodeController(mirror)) {
    finding.fields.push_back({"status.conditions[Ready].status",
                              std::string(model::Name(wrong.ready.status)),
                              std::string(model::Name(right.ready.status))});
  } else {
    return;
  }
  const auto state_of = [&](const model::Pod& pod) {
    if (listed.phase != mirror.phase) return model::Name(pod.phase);
    return std::string_view(pod.ready.holds() ? "Ready" : "not Ready");
  };
  finding.summary = fmt::format("is {} in its kubelet's /pods, but {} in the API", state_of(listed),
                                state_of(mirror));
  finding.evidence = {"it is a static pod, so /pods should hold the kubelet's own status",
                      list_is_blank ? "/pods gives no container statuses, and the mirror pod does"
                                    : "the mirror pod has not followed"};
  constexpr int kFirstMinorToListStatuses = 15;
  const bool upgrade_helps =
      status::KubeletMinor(mirror.node, inquiry.cluster()).value_or(0) < kFirstMinorToListStatuses;
  finding.advice =
      list_is_blank
          ? fmt::format("Trust the mirror pod. {} what reads its /pods at `truestatus node`.",
                        upgrade_helps ? "Upgrade the kubelet to 1.15 or later, or point" : "Point")
          : "Delete the mirror pod: the kubelet makes a new one, and the containers keep running. "
            "Leave the manifest alone.";
  inquiry.Report(std::move(finding),
                 {std::max({mirror.meta.created, mirror.status_changed, listed.status_changed})});
}

void AddContradiction(const model::ContainerWitness& seen, const model::ContainerStatus& said,
                      std::string_view source, Finding& finding) {
  const std::string_view name = seen.name.view();
  const model::ContainerState state = seen.state.value_or(said.state);
  const std::string path = fmt::format("status.containerStatuses[{}]", name);
  if (state != said.state) {
    finding.fields.push_back(
        {path + ".state", std::string(model::Name(said.state)), std::string(model::Name(state))});
  }
  if (seen.startup_skipped) finding.fields.push_back({path + ".started", true, false});
  if (said.ready && said.state == model::ContainerState::kRunning) {
    finding.fields.push_back({path + ".ready", true, false});
  }
  const std::string_view truth = seen.startup_skipped  ? "has never passed its startup probe"
                                 : state == said.state ? "fails its readiness probe"
                                 : state == model::ContainerState::kRunning ? "is running"
                                                                            : "is not running";
  const std::string_view claim = said.ready             ? "ready"
                                 : seen.startup_skipped ? "started"
                                                        : model::Name(said.state);
  if (finding.summary.empty()) {
    finding.summary = fmt::format("calls container {} {}, but it {}", name, claim, truth);
  }
  finding.evidence.push_back(fmt::format("by {}, container {} {}", source, name, truth));
}

void CheckWitness(const model::Pod& pod, const model::PodWitness& witness, Inquiry& inquiry) {
  Finding finding{.rule = rule::kContainerStateStale,
                  .blame = {std::string(verify::kKubelet), pod.node.str()}};
  model::Stamp oldest;
  bool startup_skipped = false;
  for (const model::ContainerWitness* seen : status::ContradictedContainers(pod, inquiry.facts())) {
    const model::ContainerStatus* said = model::FindStatus(pod.containers, seen->name);
    AddContradiction(*seen, said != nullptr ? *said : model::ContainerStatus{}, witness.source,
                     finding);
    oldest = model::Earliest(oldest, seen->since);
    startup_skipped = startup_skipped || seen->startup_skipped;
  }
  if (status::MayBeStartingContainers(pod, inquiry.facts())) {
    inquiry.Note({"", "", "partial",
                  "some pods may wait for a postStart hook or an image, and until then their "
                  "kubelet reports no container that it has started"});
  }
  if (finding.fields.empty()) return;
  finding.advice = pod.meta.deleting()
                       ? "It is being deleted, and the kubelet reports once every container has "
                         "stopped. Wait for that, or shorten its preStop hook."
                       : fmt::format(
                             "Check that the kubelet on {} reaches the API server and its "
                             "runtime; else replace the pod.",
                             pod.node.view());
  if (startup_skipped) {
    finding.evidence.emplace_back(
        "the kubelet restarted, took it as started, and will not run that probe again");
    finding.advice =
        "Replace the pod, so that the probe is run. Another restart of the kubelet "
        "does not help (kubernetes#142305).";
  }
  inquiry.Report(std::move(finding),
                 {std::max(oldest, pod.status_changed), static_cast<bool>(oldest)});
}

}  // namespace

void JudgeAgainstNode(const model::Pod& pod, Inquiry& inquiry) {
  const model::Cluster& cluster = inquiry.cluster();
  if (cluster.static_pods.empty() && cluster.witnesses.empty()) return;
  const model::ObjectKey key = model::KeyOf(pod);
  if (const auto listed = cluster.static_pods.find(key); listed != cluster.static_pods.end()) {
    CheckStaticPod(pod, listed->second, inquiry);
  }
  if (const auto witness = cluster.witnesses.find(key); witness != cluster.witnesses.end()) {
    CheckWitness(pod, witness->second, inquiry);
  }
}

void JudgePhantom(const model::Pod& pod, Inquiry& inquiry) {
  const model::Cluster& cluster = inquiry.cluster();
  const bool has_namesake = cluster.FindMeta(model::KeyOf(pod)) != nullptr;
  Finding finding{
      .rule = rule::kPodOnlyOnNode,
      .summary = fmt::format("is on {}, but the API server does not have it", pod.node.view()),
      .fields = {{"metadata.uid", pod.meta.uid.str(), {}}},
      .blame = {std::string(verify::kKubelet), pod.node.str()},
      .evidence = {"its kubelet lists it in /pods as a pod of the API server's",
                   has_namesake
                       ? "the API server's pod of that name is another, so both may run"
                       : "no controller counts it, and the scheduler takes its room for free",
                   "etcd was restored to before it, or its kubelet has missed its deletion"},
      .advice =
          fmt::format("If it may be stopped, restart the kubelet on {}, which then stops it.{}",
                      pod.node.view(), verify::RestartKubeletCaveat(cluster, pod.node))};
  inquiry.Compared(finding.fields.front());
  // Nothing says when it left the API.
  inquiry.Report(std::move(finding), {.dated = false});
}

}  // namespace truestatus::kinds
