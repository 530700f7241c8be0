#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "verify/world.h"

namespace truestatus::verify {
namespace {

// One pod on its node, and what else a test adds.
struct LonePod {
  model::Node node = ReadyNode("node-1");
  model::Pod pod = ReadyPod("web");
  model::PodSpec spec = *pod.spec;
  std::vector<model::ContainerWitness> seen;
  std::optional<model::Pod> phantom;
  model::Extent nodes = model::Extent::kProven;
  Options options{kNow, NowSource::kFlag};

  void AddFirst(model::ContainerRole role, const model::ContainerStatus& status) {
    spec.containers.insert(spec.containers.begin(), {status.name, role});
    pod.containers.push_back(status);
  }

  void Wait(std::string_view reason) {
    SetReadiness(pod, false);
    pod.phase = model::Phase::kPending;
    pod.containers[0] = {.name = Symbol("main"), .reason = Symbol(reason)};
  }

  void SeeRunning(std::string_view name, Truth ready = Truth::kUnknown) {
    seen.push_back({Symbol(name), model::ContainerState::kRunning, ready, kLongAgo});
  }

  Report Check(const Scope& scope = {}) {
    pod.spec = std::make_shared<model::PodSpec>(spec);
    model::Cluster cluster;
    cluster.Put(pod);
    cluster.coverage.Listed(model::Pod::kKind, "", model::Extent::kProven);
    if (nodes != model::Extent::kAbsent) {
      cluster.Put(node);
      cluster.coverage.Listed(model::Node::kKind, "", nodes);
    }
    if (!seen.empty()) cluster.witnesses[KeyOf(pod)] = {KeyOf(pod), pod.meta.uid, "the node", seen};
    if (phantom) cluster.phantom_pods[KeyOf(*phantom)] = *phantom;
    return JudgeAll(cluster, scope, options);
  }
};

struct LoneCase {
  const char* name;
  void (*change)(LonePod&);
  const char* outcome;  // The findings, or else the verdict.
};

void ExpectOutcomes(std::initializer_list<LoneCase> cases) {
  for (const LoneCase& want : cases) {
    LonePod world;
    want.change(world);
    const Report report = world.Check({.targets = {{model::Pod::kKind}}});
    const std::string plain = report.count(Verdict::kUnknown) > 0 ? "unknown"
                              : report.gaps.empty()               ? "ok"
                                                                  : "ok in part";
    EXPECT_EQ(report.findings.empty() ? plain : Digest(report), want.outcome) << want.name;
  }
}

TEST(PodRulesTest, WithoutItsNode) {
  ExpectOutcomes({
      {"Ready on a node that is gone", [](LonePod& w) { w.pod.node = Symbol("other"); }, "unknown"},
      {"Ready on a node that a selector left out",
       [](LonePod& w) {
         w.pod.node = Symbol("other");
         w.nodes = model::Extent::kAssumed;
       },
       "unknown"},
      {"Ready in a dump of pods alone", [](LonePod& w) { w.nodes = model::Extent::kAbsent; },
       "ok in part"},
      {"its own contradiction needs no node",
       [](LonePod& w) {
         w.pod.node = Symbol("other");
         w.pod.containers[0].ready = false;
       },
       "wrong pod-conditions-wrong pod/web"},
      {"marked unready in a dump of pods alone",
       [](LonePod& w) {
         w.pod.ready.status = Truth::kFalse;
         w.nodes = model::Extent::kAbsent;
       },
       "suspect pod-stuck-not-ready pod/web"},
      {"live, where a second look would make that wrong",
       [](LonePod& w) {
         w.pod.ready.status = Truth::kFalse;
         w.nodes = model::Extent::kAbsent;
         w.options.now_source = NowSource::kServer;
       },
       "unknown"},
      {"marked unready on a node that is gone",
       [](LonePod& w) {
         w.pod.ready.status = Truth::kFalse;
         w.pod.node = Symbol("other");
       },
       "unknown"},
  });
}

void StartOverWithSidecar(LonePod& w, Truth started) {
  w.Wait("");
  w.pod.containers[0] = Exited("main", 137);
  model::ContainerStatus sidecar = Running("mesh", /*ready=*/false);
  sidecar.started = started;
  w.AddFirst(model::ContainerRole::kSidecar, sidecar);
}

void CrashSidecarBeforeMain(LonePod& w, std::string_view kubelet) {
  w.Wait("ErrImagePull");
  w.AddFirst(model::ContainerRole::kSidecar, Exited("mesh", 1));
  w.node.kubelet_version = Symbol(kubelet);
}

TEST(PodRulesTest, StartingOver) {
  ExpectOutcomes({
      {"Pending while its sidecar starts",
       [](LonePod& w) { StartOverWithSidecar(w, Truth::kFalse); }, "ok"},
      {"Running, if that is in the same sandbox",
       [](LonePod& w) {
         StartOverWithSidecar(w, Truth::kFalse);
         w.pod.phase = model::Phase::kRunning;
       },
       "ok"},
      {"Pending once its sidecar has started",
       [](LonePod& w) { StartOverWithSidecar(w, Truth::kTrue); }, "wrong pod-phase-wrong pod/web"},
      {"1.36 keeps Initialized", [](LonePod& w) { CrashSidecarBeforeMain(w, "v1.36.2"); }, "ok"},
      {"1.35 does not", [](LonePod& w) { CrashSidecarBeforeMain(w, "v1.35.2"); },
       "wrong pod-conditions-wrong pod/web"},
      {"no release is Initialized during the first run of an init container",
       [](LonePod& w) {
         w.Wait("PodInitializing");
         w.AddFirst(model::ContainerRole::kInit, Running("setup", /*ready=*/false));
       },
       "wrong pod-conditions-wrong pod/web"},
  });
}

void BeInVirtualCluster(LonePod& w) {
  w.node.meta.labels = {{"vcluster.loft.sh/fake-node", "true"}};
}

void SayUnreadyWithReadyContainers(LonePod& w) {
  SetReadiness(w.pod, false);
  w.pod.containers[0].ready = true;
}

TEST(PodRulesTest, HiddenContainers) {
  ExpectOutcomes({
      {"by the node's label",
       [](LonePod& w) {
         BeInVirtualCluster(w);
         SayUnreadyWithReadyContainers(w);
       },
       "ok in part"},
      {"by the kubelet's message",
       [](LonePod& w) {
         w.pod.blames_hidden_container = true;
         SayUnreadyWithReadyContainers(w);
       },
       "ok in part"},
      {"with no sign of any", SayUnreadyWithReadyContainers, "wrong pod-conditions-wrong pod/web"},
      {"one keeps the pod from ending",
       [](LonePod& w) {
         BeInVirtualCluster(w);
         End(w.pod, model::Phase::kSucceeded);
         w.pod.phase = model::Phase::kRunning;
         w.spec.restart_policy = model::RestartPolicy::kNever;
       },
       "ok in part"},
      {"none makes a pod ready",
       [](LonePod& w) {
         BeInVirtualCluster(w);
         w.pod.containers[0].ready = false;
       },
       "wrong pod-conditions-wrong pod/web"},
      {"a sound pod is still judged", BeInVirtualCluster, "ok"},
  });
}

void RunUnreported(LonePod& w, bool hook, Truth ready) {
  w.Wait("ContainerCreating");
  w.spec.containers[0].has_post_start_hook = hook;
  w.SeeRunning("main", ready);
}

TEST(PodRulesTest, AKubeletThatIsStartingContainers) {
  ExpectOutcomes({
      {"a hook may run", [](LonePod& w) { RunUnreported(w, true, Truth::kUnknown); }, "ok in part"},
      {"the hook is over", [](LonePod& w) { RunUnreported(w, true, Truth::kTrue); },
       "wrong container-state-stale pod/web"},
      {"there is no hook", [](LonePod& w) { RunUnreported(w, false, Truth::kUnknown); },
       "wrong container-state-stale pod/web"},
      {"the next container's image is being pulled",
       [](LonePod& w) {
         RunUnreported(w, false, Truth::kTrue);
         w.AddFirst(model::ContainerRole::kRegular,
                    {.name = Symbol("next"), .reason = Symbol("ContainerCreating")});
         w.seen.push_back({Symbol("next"), model::ContainerState::kWaiting});
       },
       "ok in part"},
  });
}

TEST(PodRulesTest, ASkippedStartupProbeIsNotMendedByARestart) {
  LonePod world;
  world.SeeRunning("main", Truth::kFalse);
  world.seen[0].startup_skipped = true;
  const Report report = world.Check();
  ASSERT_EQ(Digest(report), "wrong container-state-stale pod/web");
  EXPECT_EQ(report.findings[0].summary,
            "calls container main ready, but it has never passed its startup probe");
  EXPECT_THAT(report.findings[0].advice, testing::StartsWith("Replace the pod"));
}

TEST(PodRulesTest, AdviceToRestartAKubeletWarnsFrom135) {
  for (const auto& [version, warns] :
       {std::pair{"v1.34.3", false}, std::pair{"v1.35.0", true}, std::pair{"", true}}) {
    LonePod world;
    world.node.kubelet_version = Symbol(version);
    world.pod.ready.status = Truth::kFalse;
    const std::string advice = world.Check().findings.at(0).advice;
    EXPECT_EQ(advice.find("startup probes") != std::string::npos, warns) << version;
  }
}

TEST(PodRulesTest, APhantomIsJudgedOnceAndOnlyInScope) {
  LonePod world;
  world.phantom = ReadyPod("ghost");
  EXPECT_EQ(Digest(world.Check()), "suspect pod-only-on-node pod/ghost");
  EXPECT_EQ(Digest(world.Check({.targets = {{model::Node::kKind, "node-1"}}})),
            "suspect pod-only-on-node pod/ghost");
  EXPECT_EQ(Digest(world.Check({.ns = "elsewhere"})), "");
  world.phantom->meta.name = world.pod.meta.name;
  EXPECT_EQ(Digest(world.Check()), "suspect pod-only-on-node pod/web");
  EXPECT_EQ(world.Check().count(Verdict::kOk), 1);
}

}  // namespace
}  // namespace truestatus::verify
