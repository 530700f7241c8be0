"""A live check of 10,000 pods, in a lab that has API servers but no kubelets or controllers."""

from __future__ import annotations

import functools
import itertools
import json
import os
import re
from concurrent.futures import ThreadPoolExecutor

from k8slab import cluster, sandbox
from k8slab.api import NET, Api, Json, path_of
from k8slab.namespace import Namespace
from scale.output import items
from scale.plan import rng, typical
from scale.render import to_compact_json

from .measuring import BINARY, Table, measure

PODS = 10_000
UID = re.compile(r'(?<="uid":")[0-9a-f-]{36}')
LISTED = ("Node", "Pod", "ReplicaSet", "ReplicationController", "Deployment", "DaemonSet",
          "StatefulSet", "Job", "PodDisruptionBudget", "HorizontalPodAutoscaler", "Service",
          "Endpoints", "EndpointSlice", "ControllerRevision", "Lease")


class Loader:
    """Stores generated objects with their statuses, under the UIDs that the server gives them."""

    def __init__(self) -> None:
        self.api = Api()
        self.uids: dict[str, str] = {}

    def store(self, text: str) -> None:
        item: Json = json.loads(UID.sub(lambda old: self.uids.get(old[0], old[0]), text))
        planned_uid = item["metadata"].pop("uid")
        del item["metadata"]["resourceVersion"]
        if item["kind"] == "Service" and item["spec"]["clusterIP"] != "None":
            del item["spec"]["clusterIP"], item["spec"]["clusterIPs"]
        self.uids[planned_uid] = self.api.create(item)["metadata"]["uid"]
        if item["kind"] == "Node":
            self.api.patch(item, {"spec": {"taints": None}})  # A new Node is tainted as not ready.
        elif "observedGeneration" in item.get("status", {}):
            self.api.patch(item, {"status": item["status"] | {"observedGeneration": 1}}, "status")


def kind_of(text: str) -> str:
    return str(json.loads(text)["kind"])


def populate() -> None:
    rng.seed(1)
    plan, loader = typical(PODS), Loader()
    for name in sorted({w.namespace for w in plan.workloads} - {"kube-system"}):
        Namespace.create(name, loader.api)
    with ThreadPoolExecutor(8) as pool:
        # Kind by kind, so that every owner has its UID before its children are stored.
        for _, batch in itertools.groupby(items(plan, to_compact_json), kind_of):
            list(pool.map(loader.store, batch))


def live(table: Table) -> None:
    with cluster.running(cluster.Shape(nodes=0, controllers="serviceaccount")):
        populate()
        run = functools.partial(measure, env={**os.environ, **cluster.environment()},
                                wrap=sandbox.inside)
        pki = sandbox.DIR / "pki"
        curl = run(["curl", "-fsS", "--compressed", "--cacert", pki / "ca.crt", "--cert",
                    pki / "admin.crt", "--key", pki / "admin.key", "-A", "bench",
                    *(f"https://{NET}.1:6443{path_of(kind)}" for kind in LISTED)])
        ours = run([BINARY, "check", "-A", "-o", "json"])
        ours.require_findings(set())
        kubectl = run(["kubectl", "get", "pods", "-A", "-o", "json"], runs=1)
    table.row("live, 10,000 pods", ours,
              table.at_least(kubectl.cpu / ours.cpu, 30, " times less CPU"),
              table.at_most(ours.wall / curl.wall, 1.3, " times curl's wall time"),
              table.at_most(ours.megabytes, 40, " MB"))
    table.row("  kubectl get pods -A -o json", kubectl)
    table.row("  curl, the same lists", curl)
