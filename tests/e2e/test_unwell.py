"""`explain` with no object named, on a real cluster. UNWELL_DUMP=FILE keeps a dump of it."""

import contextlib
import os
from pathlib import Path

import pytest

from rig import on_node, wait_until

HERE = on_node("node-1")
NO_IMAGE = {"image": "lab.invalid/absent:1"}
HOLD = {"finalizers": ["backup.example.com/snapshot"]}
DUMPED = ("nodes,ns,all,ep,endpointslices,controllerrevisions,pdb,quota,pvc,pv,sc,ingresses,events,"
          "volumeattachments,apiservices,validatingwebhookconfigurations,leases")
CRASH = "echo cannot reach the database; exit 3"

# The code of each cause, with words of its message and the names of what it holds up.
CAUSES = {
    "node-not-ready": ("node/node-2", {"far", "far-too"}),
    "image-pull": ("lab.invalid/absent:1", {"front", "back", "store"}),
    "crash-loop": ("code 3", {"api"}),
    "missing-class": ("gp3-typo", {"db"}),
    "missing-secret": ("secret/token", set()),
    "unschedulable": ("deployment/huge", set()),
    "quota": ("resourcequota/team", {"batch"}),
    "no-match": ("app=serach", {"search"}),
    "no-port": ("named metrics", set()),
    "no-backends": ("service/policy", {"guarded", "unwell"}),
    "old-revision": ("pod/queue-0", {"queue"}),
    "finalizer": ("backup.example.com/snapshot", {"old-team"}),
    "budget": ("poddisruptionbudget/fine-0", {"node-1"}),
}


def service(space, name, app, **port):
    space.apply({"kind": "Service", "metadata": {"name": name},
                 "spec": {"selector": {"app": app}, "ports": [{"port": 443, **port}]}})


def claim(space, name, storage_class, **metadata):
    space.apply({"kind": "PersistentVolumeClaim", "metadata": {"name": name, **metadata},
                 "spec": {"accessModes": ["ReadWriteOnce"], "storageClassName": storage_class,
                          "resources": {"requests": {"storage": "1Gi"}}}})


def set_image(space, name, image):
    space.kubectl("set", "image", f"statefulset/{name}", f"main={image}")


def break_workloads(shop):
    for name in ("front", "back"):
        shop.workload("Deployment", name, HERE, NO_IMAGE, service=name == "front")
    shop.kubectl("create", "ingress", "store", "--rule=/=front:8080")
    shop.workload("Deployment", "api", HERE, {"command": ["sh", "-c", CRASH]})
    claim(shop, "data", "gp3-typo")
    data = {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]}
    shop.workload("StatefulSet", "db", {**HERE, **data})
    shop.workload("Deployment", "mailer", HERE, {"envFrom": [{"secretRef": {"name": "token"}}]},
                  service=False)
    shop.workload("Deployment", "huge", HERE, {"resources": {"requests": {"cpu": "900"}}},
                  service=False)
    service(shop, "search", "serach")
    shop.kubectl("create", "ingress", "search", "--rule=/=search:443")
    service(shop, "stats", "fine-1", targetPort="metrics")


def roll_back(shop):
    shop.until("StatefulSet", "queue", readyReplicas=1)
    set_image(shop, "queue", "lab.invalid/bad:2")
    wait_until(lambda: "bad:2" in str(shop.find("Pod", "queue-0")), "the bad pod")
    set_image(shop, "queue", "lab.invalid/busybox:1")


def refuse_pods(lab, team, guarded, stack):
    team.kubectl("create", "quota", "team", "--hard=pods=0")
    wait_until(lambda: team.get("ResourceQuota", "team")["status"], "the quota's status")
    team.workload("Deployment", "batch", service=False)
    team.workload("Deployment", "policy", replicas=0, service=False)
    service(team, "policy", "policy")
    stack.callback(lab.api.delete, "ValidatingWebhookConfiguration", "unwell")
    lab.api.create({"kind": "ValidatingWebhookConfiguration", "metadata": {"name": "unwell"},
                    "webhooks": [{
                        "name": "policy.example.com", "sideEffects": "None", "timeoutSeconds": 1,
                        "admissionReviewVersions": ["v1"],
                        "clientConfig": {"service": {"namespace": team.name, "name": "policy"}},
                        "namespaceSelector": {
                            "matchLabels": {"kubernetes.io/metadata.name": guarded.name}},
                        "rules": [{"apiGroups": [""], "apiVersions": ["v1"],
                                   "operations": ["CREATE"], "resources": ["pods"]}]}]})


def abandon_namespace(lab, stack):
    old = stack.enter_context(lab.namespace("old-team"))
    claim(old, "archive", "", **HOLD)
    stack.callback(old.patch, "PersistentVolumeClaim", "archive",
                   {"metadata": {"finalizers": None}})
    lab.api.delete("Namespace", old.name)


def held(cause):
    return {thing["object"]["name"] for thing in cause["holdsUp"]}


def is_found(causes):
    def fits(cause):
        words, names = CAUSES[cause["code"]]
        return words in cause["message"] and \
            {"old-team" if name.startswith("old-team") else name for name in held(cause)} == names

    return sorted(cause["code"] for cause in causes) == sorted(CAUSES) and all(map(fits, causes))


@pytest.mark.slow
def test_names_each_root_cause_once_and_no_healthy_workload(lab):
    def explain(*args):
        return lab.truestatus("explain", "--grace", "2s", *args)

    lab.wait_until_quiet()
    with contextlib.ExitStack() as stack:
        shop, team, guarded = (stack.enter_context(lab.namespace(name))
                               for name in ("shop", "team", "guarded"))
        for name in ("far", "far-too"):
            shop.workload("Deployment", name, on_node("node-2"), service=name == "far")
        shop.workload("StatefulSet", "queue", HERE)
        break_workloads(shop)
        refuse_pods(lab, team, guarded, stack)
        abandon_namespace(lab, stack)
        for number in range(20):
            shop.workload("Deployment", f"fine-{number}", HERE)
        shop.workload("Job", "fine-job", HERE, {"command": ["true"]}, service=False)
        shop.workload("Deployment", "fine-idle", replicas=0)
        shop.kubectl("create", "pdb", "fine-0", "--selector=app=fine-0", "--min-available=1")
        roll_back(shop)
        guarded.workload("Deployment", "guarded", service=False)
        for name in ("far", "far-too"):
            shop.until("Deployment", name, availableReplicas=1)
        stack.enter_context(lab.killed("kubelet-2"))
        for number in range(20):
            shop.until("Deployment", f"fine-{number}", availableReplicas=1)
        wait_until(lambda: "unreachable" in str(lab.api.get("Node", "node-2")["spec"]), "its loss")
        stack.callback(lab.kubectl, "uncordon", "node-1")
        lab.kubectl("cordon", "node-1")

        try:
            wait_until(lambda: is_found(explain("-A", "-o", "json").json()["causes"]),
                       "every cause", timeout=45, interval=3)
        finally:
            text = explain("-A")
            print(text.stdout, text.stderr)
            if path := os.environ.get("UNWELL_DUMP"):
                Path(path).write_text(
                    lab.kubectl("get", DUMPED, "-A", "-o", "json", "--show-managed-fields"))

        assert text.returncode == 0 and len(text.stdout.splitlines()) <= 6 * len(CAUSES) + 5, text
        assert "deployment/fine" not in text.stdout and "job/fine" not in text.stdout, text
        assert "| cannot reach the database" in text.stderr and "database" not in text.stdout, text
        assert not explain("-A", "--logs=false").stderr
        assert lab.truestatus("check", "-A").stdout.endswith("explain --context lab -A\n")

        # Each of these must list more than its scope, to come to the end of the trail.
        for args, code in ((["-n", guarded.name], "no-backends"),
                           (["-n", shop.name, "sts", "-l", "app=db"], "missing-class")):
            result = explain(*args, "-o", "json")
            assert [cause["code"] for cause in result.json()["causes"]] == [code], result
        pods_only = lab.user([{"apiGroups": ["", "apps"], "verbs": ["get", "list"],
                               "resources": ["pods", "deployments", "replicasets"]}], shop.name)
        result = explain("-n", shop.name, "--kubeconfig", pods_only)
        assert "lab.invalid/absent:1" in result.stdout and "Not checked" in result.stdout, result
