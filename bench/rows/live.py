"""A live check of 10,000 pods, in a lab that has API servers but no kubelets or controllers."""

from __future__ import annotations

import functools
import itertools
import json
import os
import re
import time
from concurrent.futures import ThreadPoolExecutor

from k8slab import cluster, sandbox
from k8slab.api import NET, Api, Json, path_of
from k8slab.namespace import Namespace
from scale.objects import API
from scale.output import items
from scale.plan import Plan, rng, stamp, typical
from scale.render import to_compact_json

from .measuring import BINARY, Table, measure

PODS = 10_000
UID = re.compile(r'(?<="uid":")[0-9a-f-]{36}')
LISTED = ("Node", "Pod", "ReplicaSet", "ReplicationController", "Deployment", "DaemonSet",
          "StatefulSet", "Job", "CronJob", "PodDisruptionBudget", "HorizontalPodAutoscaler",
          "Service", "Endpoints", "EndpointSlice", "ControllerRevision", "Lease", "Namespace",
          "ResourceQuota", "PersistentVolumeClaim", "PersistentVolume", "VolumeAttachment",
          "APIService")
CLONE_SETS = f"/apis/{API['CloneSet']}"


def define_clone_sets(api: Api) -> None:
    group, version = API["CloneSet"].split("/")
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    api.request("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", {
        "metadata": {"name": f"clonesets.{group}"},
        "spec": {"group": group, "scope": "Namespaced",
                 "names": {"kind": "CloneSet", "plural": "clonesets"},
                 "versions": [{"name": version, "served": True, "storage": True, "schema": schema,
                               "subresources": {"status": {}}}]}})


class Loader:
    """Stores generated objects with their statuses, under the UIDs that the server gives them."""

    def __init__(self) -> None:
        self.api = Api()
        self.uids: dict[str, str] = {}

    def store(self, text: str) -> None:
        item: Json = json.loads(UID.sub(lambda old: self.uids.get(old[0], old[0]), text))
        kind, metadata = item["kind"], item["metadata"]
        planned_uid = metadata.pop("uid")
        del metadata["resourceVersion"]
        if kind == "Namespace":
            if metadata["name"] != "kube-system":
                Namespace.create(metadata["name"], self.api)
            return
        if kind == "Service" and item["spec"]["clusterIP"] != "None":
            del item["spec"]["clusterIP"], item["spec"]["clusterIPs"]
        namespace = metadata.get("namespace", "")
        path = (f"{CLONE_SETS}/namespaces/{namespace}/clonesets" if kind == "CloneSet"
                else path_of(kind, "", namespace))
        self.uids[planned_uid] = self.api.request("POST", path, item)["metadata"]["uid"]
        status = item.get("status", {})
        if kind == "Node":
            self.api.patch(item, {"spec": {"taints": None}})  # A new Node is tainted as not ready.
        elif status and kind != "Service":
            if kind == "CronJob":  # By the real clock, a run would be overdue.
                status["lastScheduleTime"] = stamp(int(time.time()))
            seen = {"observedGeneration": 1} if "observedGeneration" in status else {}
            self.api.request("PATCH", f"{path}/{metadata['name']}/status",
                             {"status": status | seen}, "application/merge-patch+json")


def kind_of(text: str) -> str:
    return str(json.loads(text)["kind"])


def populate() -> Plan:
    rng.seed(1)
    plan, loader = typical(PODS), Loader()
    define_clone_sets(loader.api)
    with ThreadPoolExecutor(8) as pool:
        # Kind by kind, so that every owner has its UID before its children are stored.
        for _, batch in itertools.groupby(items(plan, to_compact_json), kind_of):
            list(pool.map(loader.store, batch))
    return plan


def falsify(plan: Plan) -> set[str]:
    planted, api = set(plan.plant(5, 1)), Api()
    for w in plan.workloads:
        if f"ReplicaSet/{w.namespace}/{w.revision}" in planted:
            api.patch(api.get("ReplicaSet", w.revision, w.namespace),
                      {"status": {"readyReplicas": w.ready, "availableReplicas": w.ready}},
                      "status")
    return planted


def live(table: Table) -> None:
    with cluster.running(cluster.Shape(nodes=0, controllers="serviceaccount")):
        plan = populate()
        run = functools.partial(measure, env={**os.environ, **cluster.environment()},
                                wrap=sandbox.inside)
        pki = sandbox.DIR / "pki"
        curl = run(["curl", "-fsS", "--compressed", "--cacert", pki / "ca.crt", "--cert",
                    pki / "admin.crt", "--key", pki / "admin.key", "-A", "bench",
                    *(f"https://{NET}.1:6443{path}"
                      for path in (*map(path_of, LISTED), f"{CLONE_SETS}/clonesets"))])
        ours = run([BINARY, "check", "-A", "-o", "json"])
        ours.require_findings(set())
        kubectl = run(["kubectl", "get", "pods", "-A", "-o", "json"], runs=1)
        planted = falsify(plan)  # Untimed, since it waits to look again.
        run([BINARY, "check", "-A", "--grace=1s", "-o", "json"], runs=1).require_findings(planted)
    table.row("live, 10,000 pods", ours,
              table.at_least(kubectl.cpu / ours.cpu, 40, " times less CPU"),
              table.at_most(ours.wall / curl.wall, 1.3, " times curl's wall time"),
              table.at_most(ours.megabytes, 40, " MB"))
    table.row("  kubectl get pods -A -o json", kubectl)
    table.row("  curl, the same lists", curl)
