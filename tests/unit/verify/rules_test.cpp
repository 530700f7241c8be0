#include "verify/rules.h"

#include <gtest/gtest.h>

#include <filesystem>

#include "kinds/service/service.h"
#include "verify/world.h"

namespace truestatus::verify {
namespace {

using model::Phase;

void ExpectCases(std::initializer_list<Case> cases) {
  for (const Case& want : cases) {
    World world;
    want.change(world);
    EXPECT_EQ(Digest(world.Check()), want.findings) << want.name;
  }
}

TEST(RulesTest, ASettledClusterIsAllOk) {
  World world;
  EXPECT_EQ(world.Check().gaps.at(0).kind, "Lease");
  world.AddLease("kube-node-lease", "node-1", kNow);
  const Report report = world.Check();
  EXPECT_EQ(Digest(report), "");
  EXPECT_EQ(report.count(Verdict::kOk), 16);
  EXPECT_TRUE(report.gaps.empty());
}

TEST(RulesTest, EachHasAPage) {
  for (const model::Rule& rule : AllRules()) {
    EXPECT_TRUE(std::filesystem::exists("docs/rules/" + std::string(rule.name) + ".md"))
        << rule.name;
  }
}

TEST(RulesTest, Pods) {
  ExpectCases({
      {"unready, and everyone says so",
       [](World& w) {
         SetReadiness(w.second, false);
         w.CountSecondUnready();
       },
       ""},
      {"only the first wrong hop, when the rest follow it",
       [](World& w) {
         w.second.ready.status = Truth::kFalse;
         w.CountSecondUnready();
       },
       "wrong pod-stuck-not-ready pod/web-1-b"},
      {"only the first wrong hop, when the rest are right",
       [](World& w) { w.second.ready.status = Truth::kFalse; },
       "wrong pod-stuck-not-ready pod/web-1-b"},
      {"the node is only just back",
       [](World& w) {
         w.worker.ready.status = Truth::kFalse;
         w.node.ready.since = kNow - 29s;
       },
       "settling pod-stuck-not-ready pod/task-a"},
      {"unready by the kubelet's own word",
       [](World& w) {
         w.worker.ready = {Truth::kFalse, Symbol("ContainersNotReady"), kLongAgo};
       },
       "wrong pod-conditions-wrong pod/task-a"},
      {"Ready with an unready container", [](World& w) { w.worker.containers[0].ready = false; },
       "wrong pod-conditions-wrong pod/task-a"},
      {"Failed and Ready gets no grace",
       [](World& w) {
         model::Pod pod = ReadyPod("ended");
         pod.phase = Phase::kFailed;
         pod.status_changed = kNow;
         w.more.emplace_back(pod);
       },
       "wrong pod-terminal-but-ready pod/ended"},
      {"Pending while it runs", [](World& w) { w.worker.phase = Phase::kPending; },
       "wrong pod-phase-wrong pod/task-a"},
  });
}

// A pod that is Ready on a node of its own, which has been `status` since `since`.
void AddPodOnNode(World& world, Truth status, Time since, model::Labels labels = {}) {
  model::Node node = ReadyNode("node-2");
  node.meta.labels = std::move(labels);
  node.ready = ConditionOf("Ready", status, "", since);
  node.taints = {{Symbol("away"), {}, model::TaintEffect::kNoSchedule}};
  model::Pod pod = ReadyPod("far");
  pod.node = node.meta.name;
  world.more = {node, pod};
}

TEST(RulesTest, Nodes) {
  ExpectCases({
      {"lost", [](World& w) { AddPodOnNode(w, Truth::kUnknown, kNow - 5min); },
       "wrong pod-ready-on-dead-node pod/far"},
      {"just lost", [](World& w) { AddPodOnNode(w, Truth::kUnknown, kNow - 5s); },
       "settling pod-ready-on-dead-node pod/far"},
      {"NotReady since the pod was Ready",
       [](World& w) { AddPodOnNode(w, Truth::kFalse, kNow - 5min); },
       "wrong pod-ready-on-dead-node pod/far"},
      {"NotReady before the pod was Ready",
       [](World& w) { AddPodOnNode(w, Truth::kFalse, kNow - 2h); }, ""},
      {"virtual",
       [](World& w) {
         AddPodOnNode(w, Truth::kUnknown, kLongAgo, {{"type", "virtual-kubelet"}});
       },
       ""},
      {"silent while others renew",
       [](World& w) {
         w.AddLease("kube-node-lease", "node-1", kNow - 5min);
         w.AddLease("kube-system", "apiserver", kNow);
       },
       "wrong node-ready-without-heartbeat node/node-1"},
      {"a dump judged long after it was taken",
       [](World& w) { w.AddLease("kube-node-lease", "node-1", kNow - 5min); }, ""},
  });
}

TEST(RulesTest, AStaticPodIsJoinedToItsMirrorByHash) {
  World world;
  model::Pod mirror = ReadyPod("etcd");
  mirror.meta.annotations = {{model::annotation::kConfigMirror, "hash"}};
  world.more.emplace_back(mirror);
  model::Cluster cluster = world.Build();
  model::Pod& listed =
      cluster.static_pods[model::KeyOf(mirror)] = {.spec = mirror.spec, .phase = Phase::kPending};
  listed.meta.uid = Symbol("an earlier manifest");
  EXPECT_EQ(Digest(JudgeAll(cluster, {}, world.options)), "");
  listed.meta.uid = Symbol("hash");
  EXPECT_EQ(Digest(JudgeAll(cluster, {}, world.options)), "wrong static-pod-mismatch pod/etcd");
}

TEST(RulesTest, TheRuntimeOutranksTheKubelet) {
  const World world;
  model::Cluster cluster = world.Build();
  model::PodWitness& witness = cluster.witnesses[model::KeyOf(world.worker)] = {
      model::KeyOf(world.worker),
      world.worker.meta.uid,
      "the runtime",
      {{Symbol("main"), model::ContainerState::kRunning, Truth::kUnknown, kLongAgo}}};
  EXPECT_EQ(Digest(JudgeAll(cluster, {}, world.options)), "");
  witness.containers[0].state = model::ContainerState::kTerminated;
  EXPECT_EQ(Digest(JudgeAll(cluster, {}, world.options)), "wrong container-state-stale pod/task-a");
}

TEST(RulesTest, AContainerThatRunsIsNotPending) {
  model::Pod pod = ReadyPod("etcd");
  pod = {.meta = pod.meta, .spec = pod.spec, .node = pod.node, .phase = Phase::kPending};
  model::Cluster cluster = ClusterOf(pod);
  cluster.witnesses[model::KeyOf(pod)] = {
      model::KeyOf(pod),
      pod.meta.uid,
      "the runtime",
      {{Symbol("main"), model::ContainerState::kRunning, Truth::kUnknown, kLongAgo}}};
  EXPECT_EQ(Digest(JudgeAll(cluster, {}, {kNow})), "wrong container-state-stale pod/etcd");
}

TEST(RulesTest, ReplicaSetsAndDeployments) {
  ExpectCases({
      {"a set undercounts", [](World& w) { w.set.status.ready = 1; },
       "wrong replicaset-status-wrong replicaset/web-1"},
      {"and its Deployment repeats that",
       [](World& w) { w.set.status.ready = w.deployment.status.ready = 1; },
       "wrong replicaset-status-wrong replicaset/web-1"},
      {"a controller counts nothing", [](World& w) { w.legacy.status.ready = 1; },
       "wrong replicationcontroller-status-wrong replicationcontroller/old"},
      {"a Deployment missums", [](World& w) { w.deployment.status.updated = 1; },
       "wrong deployment-status-wrong deployment/web"},
      {"Available is False", [](World& w) { w.deployment.conditions[0].status = Truth::kFalse; },
       "wrong deployment-status-wrong deployment/web"},
      {"complete, and not marked",
       [](World& w) { w.deployment.conditions[1].reason = Symbol("ReplicaSetUpdated"); },
       "wrong deployment-status-wrong deployment/web"},
      {"past its deadline, and not marked",
       [](World& w) {
         SetReadiness(w.second, false);
         w.CountSecondUnready();
         w.deployment.conditions[1].reason = Symbol("ReplicaSetUpdated");
       },
       "wrong deployment-status-wrong deployment/web"},
      {"paused, so no deadline runs",
       [](World& w) {
         w.deployment.paused = true;
         w.deployment.conditions[1].reason = Symbol("DeploymentPaused");
       },
       ""},
      {"paused and edited, so nothing is updated",
       [](World& w) {
         w.deployment.paused = true;
         w.deployment.pod_template.digest = 2;
         w.deployment.meta.annotations =
             w.set.meta.annotations = {{model::annotation::kRevision, "1"}};
       },
       "wrong deployment-status-wrong deployment/web"},
      {"ReplicaFailure is not copied",
       [](World& w) { w.set.conditions = {ConditionOf("ReplicaFailure", Truth::kTrue)}; },
       "wrong deployment-status-wrong deployment/web"},
      {"an undated edit is not observed", [](World& w) { w.deployment.meta.generation = 2; },
       "suspect spec-not-observed deployment/web"},
      {"a dated one",
       [](World& w) {
         w.deployment.meta.generation = 2;
         w.deployment.meta.spec_written = kLongAgo;
       },
       "wrong spec-not-observed deployment/web"},
      {"a scaling is observed and ignored",
       [](World& w) {
         w.deployment.replicas = w.autoscaler.current_replicas = 1;
         w.deployment.meta.spec_written = w.set.meta.spec_written = kLongAgo;
       },
       "wrong deployment-scale-ignored deployment/web"},
      {"an autoscaler is behind",
       [](World& w) {
         w.autoscaler.current_replicas = 5;
         w.deployment.meta.spec_written = kLongAgo;
       },
       "wrong hpa-count-stale horizontalpodautoscaler/auto"},
      {"but has only just scaled",
       [](World& w) {
         w.autoscaler.current_replicas = 5;
         w.autoscaler.last_scaled = kNow - 10s;
       },
       ""},
      {"but says that it cannot scale",
       [](World& w) {
         w.autoscaler.current_replicas = 5;
         w.autoscaler.conditions = {ConditionOf("AbleToScale", Truth::kFalse)};
       },
       ""},
  });
}

// Every member is of the new revision, and the status still calls the old one current.
void LeaveTheRevision(World& world, kinds::Strategy strategy, const char* version) {
  world.database.status.current_revision = Symbol("db-0");
  world.database.status.current = 0;
  world.database.strategy = strategy;
  world.version = version;
}

TEST(RulesTest, DaemonSetsStatefulSetsAndBudgets) {
  ExpectCases({
      {"availability is lost",
       [](World& w) {
         w.daemon.status.available = 0;
         w.daemon.status.unavailable = 1;
       },
       "wrong daemonset-status-wrong daemonset/agent"},
      {"a taint has no date",
       [](World& w) {
         w.node.taints = {{Symbol("gpu"), {}, model::TaintEffect::kNoSchedule}};
       },
       "suspect daemonset-status-wrong daemonset/agent"},
      {"its own numbers do not add up", [](World& w) { w.daemon.status.desired = 2; },
       "wrong daemonset-status-wrong daemonset/agent"},
      {"frozen by its deletion",
       [](World& w) {
         w.daemon.status.ready = 0;
         w.daemon.meta.deleted = kLongAgo;
       },
       ""},
      {"a member is not counted", [](World& w) { w.database.status.ready = 0; },
       "wrong statefulset-status-wrong statefulset/db"},
      {"a finished update is not current",
       [](World& w) { LeaveTheRevision(w, kinds::Strategy::kRollingUpdate, "v1.36.2"); },
       "wrong statefulset-status-wrong statefulset/db"},
      {"which is right under OnDelete",
       [](World& w) { LeaveTheRevision(w, kinds::Strategy::kOnDelete, "v1.36.2"); }, ""},
      {"or may be", [](World& w) { LeaveTheRevision(w, kinds::Strategy::kOnDelete, ""); }, ""},
      {"until 1.37", [](World& w) { LeaveTheRevision(w, kinds::Strategy::kOnDelete, "v1.37.0"); },
       "wrong statefulset-status-wrong statefulset/db"},
      {"a budget allows too much", [](World& w) { w.budget.status.allowed = 2; },
       "wrong pdb-status-wrong poddisruptionbudget/guard"},
      {"a budget that keeps no count",
       [](World& w) {
         w.budget.status = {};
         w.budget.conditions = {ConditionOf("DisruptionAllowed", Truth::kFalse, "SyncFailed")};
       },
       ""},
  });
}

void EndWorker(World& world, int succeeded) {
  End(world.worker, Phase::kSucceeded);
  world.job.status = {0, 0, 0};
  world.job.succeeded = succeeded;
}

TEST(RulesTest, Jobs) {
  ExpectCases({
      {"no pod is counted", [](World& w) { w.job.status = {}; }, "wrong job-status-wrong job/task"},
      {"by another controller",
       [](World& w) {
         w.job.status = {};
         w.job.managed_by = Symbol("kueue");
       },
       ""},
      {"Suspended though resumed",
       [](World& w) { w.job.conditions = {ConditionOf("Suspended", Truth::kTrue)}; },
       "wrong job-status-wrong job/task"},
      {"never started",
       [](World& w) {
         w.job.status = {};
         w.job.started = {};
         w.left_out = {model::KeyOf(w.worker)};
       },
       "wrong spec-not-observed job/task"},
      {"which 1.23 does to a Job with no parallelism",
       [](World& w) {
         w.job.status = {};
         w.job.started = {};
         w.left_out = {model::KeyOf(w.worker)};
         w.version = "v1.23.5";
       },
       ""},
      {"a success is lost", [](World& w) { EndWorker(w, 0); }, "wrong job-status-wrong job/task"},
      {"a finalizer stays",
       [](World& w) {
         EndWorker(w, 0);
         w.worker.tracked_by_job = true;
       },
       "wrong job-pods-uncounted job/task"},
      {"done and not marked", [](World& w) { EndWorker(w, 1); }, "wrong job-not-finished job/task"},
      {"more to do",
       [](World& w) {
         EndWorker(w, 7);
         w.job.completions = 8;
       },
       ""},
      {"finished with a ready count",
       [](World& w) {
         EndWorker(w, 1);
         w.job.status.ready = 1;
         w.job.conditions = {ConditionOf("Complete", Truth::kTrue)};
       },
       "wrong job-finished-but-ready job/task"},
  });
}

// A pod of the Service that has failed, and is still in its slice.
void ListFailedPod(World& world, const char* version, bool ready) {
  model::Pod pod = ReadyPod("failed", {{"app", "web"}}, "192.0.2.3");
  End(pod, Phase::kFailed);
  world.slice.group.backends.push_back({pod.ipv4, pod.meta.name, pod.meta.uid, ready});
  world.more.emplace_back(pod);
  world.budget.status.expected = 3;
  world.version = version;
}

void MirrorTheSlice(World& world) {
  world.service.selector = {.absent = true};
  world.slice.meta.labels = World::SliceLabels("endpointslicemirroring-controller.k8s.io");
  world.slice.meta.owner = ReferenceTo(world.endpoints);
}

// The Service keeps its old slice, and gains a mirror.
void DropTheSelector(World& world) {
  world.more.emplace_back(world.slice);
  MirrorTheSlice(world);
  world.slice.meta.name = Symbol("front-m");
}

void LoseTheMirror(World& world) {
  MirrorTheSlice(world);
  world.left_out = {model::KeyOf(world.slice)};
}

TEST(RulesTest, AMissingMirror) {
  ExpectCases({
      {"no slice at all", LoseTheMirror, "wrong endpointslice-mirror-wrong service/front"},
      {"only a leftover", [](World& w) { w.service.selector = {.absent = true}; },
       "wrong endpointslice-mirror-wrong service/front"},
      {"the Endpoints are new",
       [](World& w) {
         LoseTheMirror(w);
         w.endpoints.meta.created = kNow - 1s;
       },
       "settling endpointslice-mirror-wrong service/front"},
      {"they have no address",
       [](World& w) {
         LoseTheMirror(w);
         w.endpoints.subsets.clear();
       },
       ""},
      {"they are a lock",
       [](World& w) {
         LoseTheMirror(w);
         w.endpoints.leader_lock = true;
       },
       ""},
      {"they ask for none",
       [](World& w) {
         LoseTheMirror(w);
         w.endpoints.meta.labels = {{"endpointslice.kubernetes.io/skip-mirror", "true"}};
       },
       ""},
      {"1.18 has no such controller",
       [](World& w) {
         LoseTheMirror(w);
         w.version = "v1.18.2";
       },
       ""},
      {"their author writes slices too",
       [](World& w) {
         MirrorTheSlice(w);
         w.slice.meta.labels = World::SliceLabels("operator.example");
       },
       ""},
  });
  World world;
  LoseTheMirror(world);
  model::Cluster cluster = world.Build();
  cluster.coverage.Failed(kinds::EndpointSlice::kKind, "", "forbidden");
  EXPECT_EQ(Digest(JudgeAll(cluster, {}, world.options)), "");
}

TEST(RulesTest, Backends) {
  ExpectCases({
      {"an address is missing", [](World& w) { w.endpoints.subsets[0].backends.pop_back(); },
       "wrong endpoints-wrong endpoints/front"},
      {"a port is wrong", [](World& w) { w.endpoints.subsets[0].ports[0].number = 81; },
       "wrong endpoints-wrong endpoints/front"},
      {"no Endpoints at all",
       [](World& w) {
         w.left_out = {model::KeyOf(w.endpoints), model::KeyOf(w.slice)};
       },
       "suspect endpointslice-wrong service/front; suspect endpoints-wrong endpoints/front"},
      {"readiness is wrong", [](World& w) { w.slice.group.backends[0].ready = false; },
       "wrong endpointslice-wrong endpointslice/front-x"},
      {"an address is wrong", [](World& w) { w.slice.group.backends[0].ip = Symbol("192.0.2.9"); },
       "wrong endpointslice-wrong endpointslice/front-x"},
      {"an address is redacted",
       [](World& w) { w.slice.group.backends[0].ip = Symbol("***HIDDEN***"); }, ""},
      {"a deleted pod leaves no date",
       [](World& w) {
         w.slice.group.backends.push_back({Symbol("192.0.2.9"), Symbol("gone")});
       },
       "suspect endpointslice-wrong endpointslice/front-x"},
      {"entries are packed otherwise",
       [](World& w) {
         kinds::EndpointSlice other = w.slice;
         other.meta.name = Symbol("front-y");
         w.slice.group.backends.pop_back();
         w.more.emplace_back(other);
       },
       ""},
      {"a failed pod stays", [](World& w) { ListFailedPod(w, "v1.34.3", false); },
       "wrong endpointslice-wrong endpointslice/front-x"},
      {"as it may on 1.23", [](World& w) { ListFailedPod(w, "v1.23.5", false); }, ""},
      {"but never as ready", [](World& w) { ListFailedPod(w, "v1.23.5", true); },
       "wrong endpointslice-wrong endpointslice/front-x"},
      {"a faithful mirror", MirrorTheSlice, ""},
      {"a mirror that is not",
       [](World& w) {
         MirrorTheSlice(w);
         w.slice.group.backends.pop_back();
       },
       "suspect endpointslice-mirror-wrong endpointslice/front-x"},
      {"a leftover of live pods", DropTheSelector, ""},
      {"a leftover with a moved pod",
       [](World& w) {
         DropTheSelector(w);
         w.first.ipv4 = Symbol("192.0.2.9");
       },
       "wrong endpointslice-leftover endpointslice/front-x"},
  });
}

}  // namespace
}  // namespace truestatus::verify
