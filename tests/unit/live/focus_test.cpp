#include "live/focus.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <regex>
#include <sstream>

#include "explain/output.h"
#include "live/examine.h"
#include "model/selector_syntax.h"
#include "report/json.h"
#include "support/api_server.h"

namespace truestatus::live {
namespace {

// A Deployment web of one pod behind a Service, and a StatefulSet db. A case alters them.
struct Shopfront {
  Json deployment = WorkloadManifest("Deployment", "web");
  Json set = WorkloadManifest("ReplicaSet", "web-1");
  Json pod = PodManifest(set);
  Json service = Manifest("Service", "web");
  Json endpoints = Manifest("Endpoints", "web");
  Json slice = Manifest("EndpointSlice", "web-x");
  Json db = WorkloadManifest("StatefulSet", "db");
  Json db_pod = PodManifest(db);
  Json node = NodeManifest("node-1");
  std::vector<Json> more;
  std::set<std::string> forbidden;
  Seconds manager_is_behind{0};
  std::set<std::string> silent;

  Shopfront() {
    for (Json* one : {&deployment, &set, &pod, &service, &endpoints})
      (*one)["metadata"]["labels"] = {{"app", "web"}};
    set["spec"] = deployment["spec"];
    set["metadata"]["ownerReferences"] = PodManifest(deployment)["metadata"]["ownerReferences"];
    service["spec"] = Json::parse(R"({"selector": {"app": "web"}, "clusterIP": "192.0.2.99",
        "ipFamilies": ["IPv4"], "ports": [{"port": 80, "targetPort": 80, "protocol": "TCP"}]})");
    const Json target = {{"kind", "Pod"}, {"name", "web-1-0"}, {"uid", "uid-web-1-0"}};
    const Json ports = Json::parse(R"([{"port": 80, "protocol": "TCP"}])");
    endpoints["subsets"][0]["ports"] = slice["ports"] = ports;
    endpoints["subsets"][0]["addresses"][0] = {
        {"ip", "192.0.2.9"}, {"nodeName", "node-1"}, {"targetRef", target}};
    slice["metadata"]["labels"] = {
        {"kubernetes.io/service-name", "web"},
        {"endpointslice.kubernetes.io/managed-by", "endpointslice-controller.k8s.io"}};
    slice["metadata"]["ownerReferences"] = PodManifest(service)["metadata"]["ownerReferences"];
    slice["metadata"]["ownerReferences"][0]["apiVersion"] = "v1";
    slice["addressType"] = "IPv4";
    slice["endpoints"][0] = {
        {"addresses", {"192.0.2.9"}},
        {"nodeName", "node-1"},
        {"targetRef", target},
        {"conditions", {{"ready", true}, {"serving", true}, {"terminating", false}}}};
  }

  void FailTheProbeOfDb() {
    db = WorkloadManifest("StatefulSet", "db", 0);
    db_pod = PodManifest(db, false);
    more.push_back(WarningManifest(db_pod, "Unhealthy", "Readiness probe failed: no disk"));
  }

  void LoseThePodOfDb() {
    db["status"] = {{"observedGeneration", 1}, {"replicas", 0}, {"availableReplicas", 0}};
    db_pod = nullptr;
  }
};

struct FocusCase {
  std::string name;
  std::string asked;  // "deploy/web", or a selector.
  std::function<void(Shopfront&)> alter;
  std::string says;  // Somewhere in the report or in a tree.
  bool narrow;       // A crowd adds nothing to what is read.
};

struct Told {
  std::string text;
  size_t objects = 0;
};

Told Ask(const FocusCase& one, int crowd, bool whole) {
  Shopfront shop;
  one.alter(shop);
  ControlPlane plane;
  plane.Renew(ControllerManagerLeaseManifest(), 2s, shop.manager_is_behind);
  plane.Renew(NodeLeaseManifest(), 10s);
  plane.forbidden = shop.forbidden;
  plane.silent = shop.silent;
  for (const Json& object : {shop.deployment, shop.set, shop.pod, shop.service, shop.endpoints,
                             shop.slice, shop.db, shop.db_pod, shop.node}) {
    if (!object.is_null()) plane.Put(object);
  }
  for (const Json& object : shop.more) plane.Put(object);
  plane.AddCrowd(crowd);

  Request request{
      .scope = {.ns = "shop"}, .grace = 3s, .always_read_blockers = true, .whole = whole};
  if (const auto parts = Split(one.asked, '/'); parts.size() == 2) {
    request.scope.targets = {{*model::KindSpelled(parts[0]), std::string(parts[1])}};
  } else {
    request.scope.selector = *model::ParseSelector(one.asked);
  }
  Result<verify::Examination> examined = Examine(plane.Client(), request);
  if (!examined) return {Describe(examined.error())};
  auto& [cluster, options, sightings, report] = *examined;
  report.read.clear();
  std::ostringstream text;
  report::WriteJson(text, report);
  for (const model::ObjectKey& key : verify::Picked(cluster, request.scope))
    text << DumpJson(explain::ToJson(explain::Explain({cluster, options, sightings}, key, false)));
  // A look that widens may end later.
  return {std::regex_replace(text.str(), std::regex(R"("now": ?"[^"]*")"), ""), plane.objects_sent};
}

std::vector<FocusCase> FocusCases() {
  const auto as_it_is = [](Shopfront&) {};
  return {
      {"a Deployment", "deploy/web", as_it_is, "1/1 available", true},
      {"a ReplicaSet", "rs/web-1", as_it_is, "1/1 available", true},
      {"a StatefulSet", "sts/db", as_it_is, "1/1 available", true},
      {"a pod", "pod/db-0", as_it_is, "node/node-1", true},
      {"a Service", "svc/web", as_it_is, "pod/web-1-0", true},
      {"a slice", "endpointslice/web-x", as_it_is, "pod/web-1-0", true},
      {"a selector", "app=web", as_it_is, "endpointslice/web-x", true},
      {"a misspelt name", "sts/dc", as_it_is, "did you mean 'db'", true},
      {"an unwell pod", "sts/db", &Shopfront::FailTheProbeOfDb, "no disk", true},
      {"a sibling with the same selector", "deploy/web",
       [](Shopfront& shop) { shop.db_pod["metadata"]["labels"]["app"] = "web"; }, "1/1 available",
       true},
      {"budgets that overlap", "pdb/one",
       [](Shopfront& shop) {
         for (const char* name : {"one", "other"}) {
           Json& budget = shop.more.emplace_back(Manifest("PodDisruptionBudget", name));
           budget["spec"] = {{"maxUnavailable", 1}, {"selector", shop.set["spec"]["selector"]}};
           budget["status"] = {{"observedGeneration", 1},
                               {"expectedPods", 1},
                               {"currentHealthy", 1},
                               {"desiredHealthy", 0},
                               {"disruptionsAllowed", 1}};
         }
       },
       "also poddisruptionbudget/other", true},
      {"a role that may list but not get", "app=web",
       [](Shopfront& shop) {
         shop.forbidden = {"get nodes", "get leases", "get pods"};
         Json& second = shop.more.emplace_back(PodManifest(WorkloadManifest("ReplicaSet", "lone")));
         second["metadata"]["labels"]["app"] = "web";
         second["metadata"].erase("ownerReferences");
         second["spec"]["nodeName"] = "node-2";
         shop.more.push_back(NodeManifest("node-2"));
         shop.service = shop.endpoints = shop.slice = nullptr;
       },
       "node/node-2", true},
      {"a role with no nodes", "deploy/web",
       [](Shopfront& shop) {
         shop.forbidden = {"list nodes", "list leases"};
       },
       "forbidden", true},
      {"a miscount", "deploy/web", [](Shopfront& shop) { shop.pod = PodManifest(shop.set, false); },
       "replicaset-status-wrong", false},
      {"a pod that is counted though its labels no longer match", "sts/db",
       [](Shopfront& shop) { shop.db_pod["metadata"]["labels"]["app"] = "other"; },
       "no longer match", false},
      {"a stranger with a member's name is no fault of the controller", "sts/db",
       [](Shopfront& shop) {
         Json& stranger = shop.more.emplace_back(shop.db_pod);
         stranger["metadata"].erase("ownerReferences");
         stranger["metadata"].erase("labels");
         shop.LoseThePodOfDb();
       },
       R"("findings": [])", false},
      {"a quota that refuses on a false usage", "sts/db",
       [](Shopfront& shop) {
         shop.LoseThePodOfDb();
         Json& quota = shop.more.emplace_back(Manifest("ResourceQuota", "small"));
         quota["spec"]["hard"] = quota["status"]["hard"] =
             quota["status"]["used"] = {{"pods", "500"}};
         shop.more.push_back(WarningManifest(
             shop.db, "FailedCreate",
             "pods \"db-0\" is forbidden: exceeded quota: small, requested: pods=1, used: "
             "pods=500, limited: pods=500"));
       },
       "its pods add up to", false},
      {"a dead node, which is judged by its zone", "pod/db-0",
       [](Shopfront& shop) {
         shop.FailTheProbeOfDb();
         shop.node["spec"] = Json::parse(
             R"({"taints": [{"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"}]})");
         shop.node["status"]["conditions"][0] = ConditionManifest("Ready", false);
       },
       "node-eviction-taint-missing", false},
      {"a Service that lacks its Endpoints", "svc/web",
       [](Shopfront& shop) {
         shop.endpoints = nullptr;
         shop.more = {Manifest("Endpoints", "one"), Manifest("Endpoints", "other")};
       },
       "endpoints-", false},
      {"a Service that lists a pod which it does not select", "svc/web",
       [](Shopfront& shop) { shop.pod["metadata"]["labels"]["app"] = "other"; },
       "does not match the selector", false},
      {"a controller manager that has stopped", "deploy/web",
       [](Shopfront& shop) {
         shop.manager_is_behind = 24h;
         shop.silent = {"kube-controller-manager"};
       },
       "controller-manager-stopped", false},
  };
}

TEST(FocusTest, AnswersAsAWholeLookDoes) {
  for (const FocusCase& one : FocusCases()) {
    SCOPED_TRACE(one.name);
    const Told narrow = Ask(one, 5, false);
    EXPECT_EQ(narrow.text, Ask(one, 5, true).text);
    EXPECT_THAT(narrow.text, testing::HasSubstr(one.says));
    EXPECT_EQ(narrow.objects == Ask(one, 0, false).objects, one.narrow);
  }
}

TEST(FocusTest, ListsAllNodesWhereThePodsAreOnMany) {
  const auto node_gets = [](int pods) {
    ControlPlane plane;
    plane.AddCrowd(pods);
    const Request request{
        .scope = {.ns = "shop",
                  .targets = {{model::Pod::kKind}},
                  .selector = *model::ParseSelector("controller-revision-hash=r1")}};
    EXPECT_EQ(Examine(plane.Client(), request).value().report.count(verify::Verdict::kOk),
              2 * pods);
    return std::ranges::count_if(plane.requests, [](const std::string& request) {
      return request.starts_with("get nodes");
    });
  };
  EXPECT_EQ(node_gets(32), 31) << "the first is listed by its name";
  EXPECT_EQ(node_gets(33), 0);
}

}  // namespace
}  // namespace truestatus::live
