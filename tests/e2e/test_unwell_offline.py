"""`explain` with no object named, on dumps. tests/cases/unwell is from test_unwell.py's cluster."""

import json

import pytest
import yaml

from rig import ROOT
from test_unwell import is_found

CASES = ROOT / "tests" / "cases"
UNWELL = ["--from", CASES / "unwell" / "cluster.json.gz", "--grace", "2s"]
NOW, RECENTLY, LONG_AGO = "2026-01-01T12:00:00Z", "2026-01-01T11:59:50Z", "2026-01-01T10:00:00Z"
VERSIONS = {"Ingress": "networking.k8s.io/v1", "Job": "batch/v1", "CronJob": "batch/v1",
            "VolumeAttachment": "storage.k8s.io/v1", "APIService": "apiregistration.k8s.io/v1",
            "ReplicaSet": "apps/v1", "PodDisruptionBudget": "policy/v1", "Widget": "example.com/v1"}
CLUSTER_WIDE = ("Node", "Namespace", "VolumeAttachment", "APIService")


def item(kind, name, spec, status=None, owner=None, **metadata):
    if kind not in CLUSTER_WIDE:
        metadata["namespace"] = "shop"
    if owner:
        metadata["ownerReferences"] = [{"apiVersion": VERSIONS[owner[0]], "kind": owner[0],
                                        "name": owner[1], "uid": owner[1], "controller": True}]
    return {"apiVersion": VERSIONS.get(kind, "v1"), "kind": kind, "spec": spec,
            "status": status or {},
            "metadata": {"name": name, "uid": name, "creationTimestamp": LONG_AGO, **metadata}}


def condition(kind, holds, since=LONG_AGO, **more):
    return {"type": kind, "status": str(holds), "lastTransitionTime": since, **more}


def node(**spec):
    return item("Node", "node-1", {"podCIDR": "10.0.0.0/24", **spec},
                {"conditions": [condition("Ready", True)]})


def pod(name="web", waiting=None, since=LONG_AGO, claim=None, state=None, **metadata):
    ready = not waiting
    volumes = [{"name": "v", "persistentVolumeClaim": {"claimName": claim}}] if claim else []
    container = {"name": "main", "ready": ready, "image": "web:1", **(state or {}), "state":
                 {"waiting": {"reason": waiting}} if waiting else {"running": {"startedAt": since}}}
    return item("Pod", name,
                {"nodeName": "node-1", "containers": [{"name": "main"}], "volumes": volumes},
                {"phase": "Running" if ready or state else "Pending", "qosClass": "BestEffort",
                 "containerStatuses": [container],
                 "conditions": [condition("Initialized", True, since),
                                condition("ContainersReady", ready, since),
                                condition("Ready", ready, since)]},
                labels={"app": "web"}, creationTimestamp=since, **metadata)


def pod_with_port(among="containers", **port):
    made = pod()
    made["status"]["podIP"] = "10.0.0.7"
    if among == "initContainers":
        made["spec"][among] = [{"name": "setup"}]
        made["status"]["initContainerStatuses"] = [
            {"name": "setup", "ready": True, "state": {"terminated": {"exitCode": 0}}}]
    made["spec"][among][0]["ports"] = [{"name": "http", "containerPort": 8080, **port}]
    return made


def service(**port):
    return item("Service", "web", {"selector": {"app": "web"}, "ports": [{"port": 80, **port}],
                                   "clusterIP": "10.1.0.1"})


def ingress(name, port):
    return item("Ingress", "door",
                {"defaultBackend": {"service": {"name": name, "port": {"number": port}}}})


def job(name, end, **metadata):
    return item("Job", name, {"template": {"spec": {"containers": [{"name": "main"}]}}},
                {"conditions": [condition(end, True)]}, **metadata)


def refused(message):
    labels = {"app": "web"}
    return item("ReplicaSet", "web",
                {"replicas": 1, "selector": {"matchLabels": labels}, "template":
                 {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "main"}]}}},
                {"replicas": 0, "conditions": [
                    condition("ReplicaFailure", True, reason="FailedCreate", message=message)]})


def budget(name, allowed):
    return item("PodDisruptionBudget", name,
                {"selector": {"matchLabels": {"app": "web"}}, "minAvailable": 1 - allowed},
                {"disruptionsAllowed": allowed, "currentHealthy": 1, "expectedPods": 1,
                 "desiredHealthy": 1 - allowed})


def ending_namespace(*conditions):
    return item("Namespace", "shop", {"finalizers": ["kubernetes"]},
                {"phase": "Terminating", "conditions": conditions}, deletionTimestamp=LONG_AGO)


def claim(**metadata):
    return item("PersistentVolumeClaim", "data", {"volumeName": "disk"}, {"phase": "Bound"},
                **metadata)


CORDONED = node(unschedulable=True,
                taints=[{"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}])
OOM = {"restartCount": 4, "lastState": {"terminated": {"exitCode": 137, "reason": "OOMKilled"}}}
CRON = item("CronJob", "nightly", {"schedule": "0 0 1 1 *", "suspend": True, "jobTemplate": {}})
LATER = {"owner": ("CronJob", "nightly"), "creationTimestamp": "2026-01-01T11:00:00Z"}
SET_BY = [{"manager": "widget-operator",
           "fieldsV1": {"f:metadata": {"f:finalizers": {'v:"example.com/drain"': {}}}}}]

# name: (objects, the code of the one cause or None, words in the text)
SCENES = {
    "a pod that has just begun": ([pod(waiting="ContainerCreating", since=RECENTLY)], None,
                                  "Under way: pod/web"),
    "a pod that never starts": ([pod(waiting="ContainerCreating")], "starting", "for 2h"),
    "one image under two pods": ([pod("a", "ErrImagePull"), pod("b", "ImagePullBackOff")],
                                 "image-pull", "image web:1 cannot be pulled"),
    "an OOM kill": ([pod(waiting="CrashLoopBackOff", state=OOM)], "crash-loop", "out of memory"),
    "a named port": ([pod_with_port(), service(targetPort="http")], None, "well"),
    "a named port of another protocol": (
        [pod_with_port(protocol="UDP"), service(targetPort="http")], "no-port", "http for UDP"),
    "a named port of an init container": (
        [pod_with_port("initContainers"), service(targetPort="http")], "no-port",
        "http on an init container"),
    "an Ingress that works": ([pod(), service(), ingress("web", 80)], None, "data plane"),
    "an Ingress to no Service": ([pod(), service(), ingress("wbe", 80)], "no-service", "wbe"),
    "an Ingress to no port": ([pod(), service(), ingress("web", 81)], "no-port", "no port 81"),
    "a Job that is complete": ([job("once", "Complete")], None, "well"),
    "a Job that failed": ([job("once", "Failed")], "failed", "job/once"),
    "a run that failed before one that did not": (
        [CRON, job("a", "Failed", owner=("CronJob", "nightly")), job("b", "Complete", **LATER)],
        None, "well"),
    "a policy": ([refused('pods "web-x" is forbidden: violates PodSecurity "baseline:latest": x')],
                 "create-refused", "PodSecurity"),
    "an attachment on a node that is gone": (
        [pod(waiting="ContainerCreating", claim="data"), claim(),
         item("VolumeAttachment", "csi-1",
              {"nodeName": "node-9", "source": {"persistentVolumeName": "disk"}},
              {"attached": True})], "node-gone", "persistentvolume/disk → volumeattachment/csi-1"),
    "a deleted claim in use": (
        [pod(claim="data"),
         claim(deletionTimestamp=LONG_AGO, finalizers=["kubernetes.io/pvc-protection"])],
        "in-use", "used by pod/web"),
    "a namespace with a widget left": (
        [ending_namespace(condition("NamespaceContentRemaining", True)),
         item("Widget", "w", {}, deletionTimestamp=LONG_AGO, finalizers=["example.com/drain"],
              managedFields=SET_BY)], "finalizer", "set by widget-operator"),
    "a namespace behind an API that is down": (
        [ending_namespace(condition("NamespaceDeletionDiscoveryFailure", True)), pod(), service(),
         item("APIService", "v1.example.com", {"service": {"namespace": "shop", "name": "gone"}},
              {"conditions": [condition("Available", False, reason="ServiceNotFound")]})],
        "no-service", "namespace/shop is being deleted"),
    "a drain and a budget": ([CORDONED, pod(), budget("tight", 0)], "budget", "cannot be drained"),
    "a drain and two budgets": ([CORDONED, pod(), budget("a", 1), budget("b", 1)], "two-budgets",
                                "a and b"),
    "a drain and a bare pod": ([CORDONED, pod()], "no-controller", "nothing makes it anew"),
    "a tight budget and no drain": ([pod(), budget("tight", 0)], None, "well"),
}


@pytest.mark.parametrize("name", SCENES)
def test_follows_a_cause_to_its_end(truestatus, name):
    objects, code, words = SCENES[name]
    nodes = [] if CORDONED in objects else [node()]
    dump = json.dumps({"kind": "List", "items": nodes + objects})
    explain = ["explain", "--from", "-", "--now", NOW]
    text = truestatus(*explain, stdin=dump)
    causes = truestatus(*explain, "-o", "json", stdin=dump).json()["causes"]
    assert [cause["code"] for cause in causes] == ([code] if code else []), text
    assert words in " ".join(text.stdout.split()), text
    for cause in causes:
        assert "advice" in cause or "command" in cause
        assert "finalizer" not in cause.get("advice", "") or "would skip" in cause["advice"]


def test_names_each_root_cause_once(truestatus):
    result = truestatus("explain", *UNWELL, "-o", "json")
    assert result.returncode == 0 and is_found(result.json()["causes"]), result
    assert yaml.safe_load(truestatus("explain", *UNWELL, "-o", "yaml").stdout) == result.json()
    impacts = [cause["impact"] for cause in result.json()["causes"]]
    assert impacts == sorted(impacts, key=["outage", "down", "degraded", "stuck"].index)


@pytest.mark.parametrize("scope, codes", [
    ("deploy/front deploy/back deploy/fine-3", ["image-pull"]),
    ("all -l app=db", ["missing-class"]),
    ("svc/queue svc/fine-3", ["old-revision"]),
    ("deploy/fine-2 deploy/fine-3", []),
])
def test_keeps_to_its_scope(truestatus, scope, codes):
    result = truestatus("explain", *scope.split(), *UNWELL, "-o", "json")
    assert [cause["code"] for cause in result.json()["causes"]] == codes, result


def test_a_false_status_is_a_cause(truestatus):
    result = truestatus("explain", "--from", ROOT / "examples/stuck-not-ready.json", "-o", "json")
    [cause] = result.json()["causes"]
    assert (result.returncode, cause["code"], cause["object"]["kind"]) == (1, "false-status", "Pod")


def test_check_points_here_only_for_true_statuses(truestatus):
    assert "explain --from" in truestatus("check", *UNWELL).stdout.splitlines()[-1]
    assert "unwell" not in truestatus("check", "deploy/fine-3", *UNWELL).stdout
    false = truestatus("check", "--from", ROOT / "examples/stuck-not-ready.json")
    assert "unwell" not in false.stdout


def test_a_scope_with_nothing_in_it_is_not_well(truestatus):
    result = truestatus("explain", "-l", "app=absent", *UNWELL)
    assert result.returncode == 2 and not result.stdout, result


def test_a_tree_counts_a_pod_once_though_it_stands_in_two_places(truestatus):
    owner = ("Widget", "w")
    objects = [node(), item("Widget", "w", {}, {"phase": "Busy"}),
               item("Service", "web", service()["spec"], owner=owner),
               pod(waiting="ErrImagePull", owner=owner)]
    result = truestatus("explain", "widget/w", "--from", "-",
                        stdin=json.dumps({"kind": "List", "items": objects}))
    assert result.stdout.count("pod/web") == 2, result
    assert "Pods that fall short: image pull (1)." in result.stdout, result


def test_the_summary_gives_the_uids_of_objects_that_exist(truestatus):
    causes = truestatus("explain", *UNWELL, "-o", "json").json()["causes"]
    links = [link for cause in causes for link in cause["chain"][:1]]
    assert links and all(link["uid"] for link in links)
