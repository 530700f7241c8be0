"""Small releases for the tests of `wait`: one that is healthy, and one for each way to go wrong."""

import json

from k8slab.namespace import pod_template

WIDGETS = {
    "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
    "metadata": {"name": "widgets.wait.example.com"},
    "spec": {"group": "wait.example.com", "scope": "Namespaced",
             "names": {"kind": "Widget", "plural": "widgets"},
             "versions": [{"name": "v1", "served": True, "storage": True, "schema": {
                 "openAPIV3Schema": {"type": "object",
                                     "x-kubernetes-preserve-unknown-fields": True}}}]}}
LATE_CLASS = {"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass",
              "metadata": {"name": "late"}, "provisioner": "kubernetes.io/no-provisioner",
              "volumeBindingMode": "WaitForFirstConsumer"}
QUICK_PROBE = {"readinessProbe": {"httpGet": {"port": 8080}, "periodSeconds": 1,
                                  "timeoutSeconds": 5}}


def item(api_version, kind, name, **fields):
    return {"apiVersion": api_version, "kind": kind,
            "metadata": {"name": name, "labels": {"app": name}}, **fields}


def shell(script):
    return {"command": ["sh", "-c", script], "readinessProbe": None}


def workload(name="web", pod=None, container=QUICK_PROBE, kind="Deployment", **spec):
    return item("apps/v1", kind, name, spec={
        "selector": {"matchLabels": {"app": name}},
        "template": pod_template(name, pod, container), **spec})


def service(name="web"):
    return item("v1", "Service", name, spec={"selector": {"app": name}, "ports": [{"port": 8080}]})


def job(script, name="migrate", **spec):
    template = pod_template(name, {"restartPolicy": "Never"}, shell(script))
    return item("batch/v1", "Job", name, spec={"backoffLimit": 0, "template": template, **spec})


def claim(storage_class):
    return item("v1", "PersistentVolumeClaim", "data", spec={
        "storageClassName": storage_class, "accessModes": ["ReadWriteOnce"],
        "resources": {"requests": {"storage": "1Mi"}}})


def widget(**status):
    return item("wait.example.com/v1", "Widget", "db", **({"status": status} if status else {}))


SETTINGS = [item("v1", "ConfigMap", "settings", data={"colour": "map-contents"}),
            item("v1", "Secret", "keys", stringData={"key": "secret-contents"}),
            item("v1", "ServiceAccount", "web")]
MOUNTS_SECRET = {"volumes": [{"name": "tls", "secret": {"secretName": "absent"}}]}
MOUNT = {"volumeMounts": [{"name": "tls", "mountPath": "/tls"}]}

RELEASES = {
    "healthy": [*SETTINGS, workload(), service(), job("true"), widget(phase="Ready")],
    "bad-image": [workload(container={"image": "lab.invalid/absent:1",
                                      "imagePullPolicy": "Never"}), service()],
    "crash-loop": [workload(container={
        **QUICK_PROBE, "command": ["sh", "-c", "echo cannot reach the database; exit 3"]})],
    "missing-secret": [workload(pod=MOUNTS_SECRET, container=MOUNT)],
    "unbound-claim": [claim("gp3-typo")],
    "failed-job": [*SETTINGS, job("printf 'no such \\033[2J table\\n'; exit 7")],
    "failed-resource": [widget(phase="Failed", message="the disk is full")],
    "silent-resource": [widget()],
}


def as_manifest(objects):
    return "".join(f"---\n{json.dumps(one)}\n" for one in objects)


def write_chart(folder, objects):
    (folder / "templates").mkdir(parents=True, exist_ok=True)
    (folder / "Chart.yaml").write_text("apiVersion: v2\nname: shop\nversion: 1.0.0\n")
    # Go's templates would take two of JSON's braces for their own.
    (folder / "templates" / "all.yaml").write_text(as_manifest(objects).replace("}", "} "))
    return folder
