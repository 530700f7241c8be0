#pragma once

#include <string>
#include <vector>

#include "base/text.h"
#include "kinds/autoscaler.h"
#include "kinds/daemon_set/daemon_set.h"
#include "kinds/deployment/deployment.h"
#include "kinds/disruption_budget/disruption_budget.h"
#include "kinds/job/job.h"
#include "kinds/replica_set.h"
#include "kinds/service/service.h"
#include "kinds/stateful_set/stateful_set.h"
#include "support/objects.h"
#include "verify/report.h"

namespace truestatus {
inline namespace fixtures {

// A settled cluster with one of every kind. A test spoils one thing, and asks for the findings.
struct World {
  model::Node node = ReadyNode("node-1");
  kinds::Deployment deployment = WorkloadNamed<kinds::Deployment>("web", "web");
  kinds::ReplicaSet set = WorkloadNamed<kinds::ReplicaSet>("web-1", "web");
  kinds::ReplicationController legacy = WorkloadNamed<kinds::ReplicationController>("old", "old");
  kinds::DaemonSet daemon = WorkloadNamed<kinds::DaemonSet>("agent", "agent");
  kinds::StatefulSet database = WorkloadNamed<kinds::StatefulSet>("db", "db");
  kinds::Job job = WorkloadNamed<kinds::Job>("task", "task");
  kinds::PodDisruptionBudget budget = WorkloadNamed<kinds::PodDisruptionBudget>("guard", "web");
  kinds::HorizontalPodAutoscaler autoscaler{MetaNamed("auto"), ReferenceTo(deployment), 2, 2};
  kinds::Service service = WorkloadNamed<kinds::Service>("front", "web");
  kinds::Endpoints endpoints{MetaNamed("front")};
  kinds::EndpointSlice slice;
  model::Pod first = PodOf(set, "web-1-a", "192.0.2.1");
  model::Pod second = PodOf(set, "web-1-b", "192.0.2.2");
  model::Pod daemon_pod = PodOf(daemon, "agent-a");
  model::Pod member = PodOf(database, "db-0");
  model::Pod worker = PodOf(job, "task-a");
  std::vector<model::Object> more;
  std::vector<model::ObjectKey> left_out;
  std::string version = "v1.34.3";
  verify::Options options{kNow, verify::NowSource::kFlag};

  World() {
    deployment.replicas = set.replicas = 2;
    deployment.status = {2, 2, 2, 2};
    deployment.progress_deadline = 600s;
    deployment.conditions = {ConditionOf("Available", Truth::kTrue),
                             ConditionOf("Progressing", Truth::kTrue, "NewReplicaSetAvailable")};
    set.meta.owner = ReferenceTo(deployment);
    set.status = {2, 2, 2, 2};
    first.meta.labels = second.meta.labels = {{"app", "web"}, {"pod-template-hash", "1"}};
    legacy.replicas = 0;
    daemon.status = {.desired = 1, .current = 1, .ready = 1, .available = 1, .updated = 1};
    database.status = {1, 1, 1, 1, 1, Symbol("db-1"), Symbol("db-1")};
    member.meta.labels = {{"app", "db"}, {"controller-revision-hash", "db-1"}};
    job.status = {1, 1, 0};
    job.started = kLongAgo;
    budget.min_available = {{1}};
    budget.observed_generation = 1;
    budget.status = {2, 1, 2, 1};
    service.ports = {{.protocol = Symbol("TCP"), .target_number = 80}};
    slice.meta = MetaNamed("front-x", SliceLabels("endpointslice-controller.k8s.io"));
    slice.meta.owner = ReferenceTo(service);
    slice.group.ports = {{{}, Symbol("TCP"), 80}};
    for (const model::Pod* pod : {&first, &second}) {
      slice.group.backends.push_back({pod->ipv4, pod->meta.name, pod->meta.uid});
    }
    endpoints.subsets = {slice.group};
  }

  static model::Labels SliceLabels(std::string_view manager) {
    return {{"kubernetes.io/service-name", "front"},
            {"endpointslice.kubernetes.io/managed-by", manager}};
  }

  // Makes every hop above `second` say, rightly or not, that it is not ready.
  void CountSecondUnready() {
    set.status = {2, 2, 1, 1};
    deployment.status = {2, 2, 1, 1, 1};
    deployment.conditions[0].status = Truth::kFalse;
    budget.status = {2, 1, 1, 0};
    endpoints.subsets[0].backends[1].ready = slice.group.backends[1].ready = false;
  }

  void AddLease(std::string_view ns, std::string_view name, Time renewed,
                Time acquired = kLongAgo) {
    model::Lease lease{MetaNamed(name), Symbol("master-1_x"), acquired, renewed, 15s};
    lease.meta.ns = Symbol(ns);
    lease.meta.touched = renewed;
    more.emplace_back(lease);
  }

  model::Cluster Build() const {
    model::Cluster cluster =
        ClusterOf(node, deployment, set, legacy, daemon, database, job, budget, autoscaler, service,
                  endpoints, slice, first, second, daemon_pod, member, worker);
    for (const model::Object& object : more) cluster.Put(object);
    for (const model::ObjectKey& key : left_out) cluster.Erase(key);
    cluster.server_version = version;
    return cluster;
  }

  verify::Report Check() const { return verify::JudgeAll(Build(), {}, options); }
};

// "wrong pod-stuck-not-ready pod/web-1-b", with "; " between findings.
inline std::string Digest(const verify::Report& report) {
  std::vector<std::string> lines;
  for (const verify::Finding& finding : report.findings) {
    lines.push_back(std::string(Name(finding.verdict)) + " " + std::string(finding.rule) + " " +
                    finding.object.key.str());
  }
  return Join(lines, "; ");
}

// A change to the World, and the Digest that it must give.
struct Case {
  const char* name;
  void (*change)(World&);
  const char* findings;
};

}  // namespace fixtures
}  // namespace truestatus
