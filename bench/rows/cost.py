"""What a question about one workload costs the API server, before and after a crowd moves in."""

from __future__ import annotations

import datetime
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from k8slab import cluster, faults, sandbox
from k8slab.api import Api, Json
from k8slab.namespace import Namespace

from .measuring import BINARY, Failed, Table
from .relay import Relay

NODES = 1000
WORKLOADS = 300
REPLICAS = 10

# The command, its exit code, and words that it must print.
QUESTIONS = [
    ("explain deploy/web", 0, "3/3 available"),
    ("check deploy/web", 0, "No status is wrong"),
    ("rollout status deploy/web", 0, "successfully rolled out"),
    ("wait deploy/web", 0, "3/3"),
    ("explain deploy/unwell", 0, "connection refused"),
    ("wait deploy/unwell --timeout=2s", 1, "connection refused"),
    ("explain sts/db", 0, "1/1 available"),
    ("explain pod/db-0", 0, "node/node-"),
    ("explain svc/web", 0, "3 pods"),
    ("check -l app=web", 0, "No status is wrong"),
    ("wait deploy/web svc/web sts/db", 0, "3 backends"),
]


@dataclass
class Traffic:
    bytes: int
    requests: int

    def __str__(self) -> str:
        return f"{self.bytes / 1000:.1f} kB in {self.requests} requests"


def ask(command: str, code: int, words: str) -> Traffic:
    with Relay() as relay, relay.start([BINARY, *command.split(), "-n", "shop"]) as process:
        said = process.communicate()[0]
    if process.returncode != code or words not in said:
        raise Failed(f"{command} exited {process.returncode}, not {code} with '{words}':\n{said}")
    return Traffic(relay.bytes, len(relay.calls))


def add_node(api: Api, number: int) -> None:
    """It has no kubelet, so a taint keeps the scheduler away."""
    name = f"crowd-{number}"
    now = datetime.datetime.now(datetime.timezone.utc)
    ready = {"type": "Ready", "status": "True", "lastHeartbeatTime": f"{now:%FT%TZ}"}
    api.create({"kind": "Node", "metadata": {"name": name},
                "spec": {"taints": [{"key": "crowd", "effect": "NoSchedule"}]},
                "status": {"conditions": [ready]}})
    api.create({"kind": "Lease", "metadata": {"name": name, "namespace": "kube-node-lease"},
                "spec": {"holderIdentity": name, "leaseDurationSeconds": 3600,
                         "renewTime": f"{now:%FT%T.%fZ}"}})


def add_workload(space: Namespace, number: int) -> None:
    name = f"crowd-{number}"
    made = space.workload("Deployment", name, {"nodeName": name}, replicas=REPLICAS)
    about: Json = {"kind": "Deployment", "namespace": space.name, "name": name,
                   "uid": made["metadata"]["uid"]}
    space.apply({"kind": "Event", "metadata": {"name": name}, "involvedObject": about,
                 "type": "Warning", "reason": "Crowded", "message": "it is of no concern"})


def add_crowd(shop: Namespace) -> None:
    """Half of its pods are in the same namespace."""
    spaces = [shop, Namespace.create("other-1"), shop, Namespace.create("other-2")]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: add_node(shop.api, n), range(NODES)))
        list(pool.map(lambda n: add_workload(spaces[n % len(spaces)], n), range(WORKLOADS)))
    for number in range(WORKLOADS):
        spaces[number % len(spaces)].until("Deployment", f"crowd-{number}", replicas=REPLICAS)


def plant_fault(shop: Namespace) -> None:
    """The controller does not hear of the false count, so it stays."""
    faults.set_watch("deployments", "lose")
    time.sleep(1)
    shop.patch("Deployment", "web", {"status": {"availableReplicas": 2}}, "status")
    time.sleep(2)
    faults.set_watch("deployments", "mend")


def cost(table: Table) -> None:
    with cluster.running(cluster.Shape(node_grace=3600)):
        shop = Namespace.create("shop")
        shop.workload("Deployment", "web", replicas=3)
        shop.workload("StatefulSet", "db", replicas=1)
        shop.workload("Deployment", "unwell", container={"command": ["sleep", "3600"]})
        shop.until("Deployment", "web", availableReplicas=3)
        shop.until("StatefulSet", "db", availableReplicas=1)
        sandbox.wait_for("failed probe", lambda: any(
            event["reason"] == "Unhealthy" and event["involvedObject"]["name"].startswith("unwell")
            for event in shop.items("Event")))
        before = [ask(*question) for question in QUESTIONS]
        add_crowd(shop)
        after = [ask(*question) for question in QUESTIONS]
        plant_fault(shop)
        fault = ask("check deploy/web --grace=2s", 1, "deployment-status-wrong")
    print(f"cost, with {WORKLOADS * REPLICAS:,} other pods and {NODES:,} nodes added")
    for (command, _, _), alone, crowded in zip(QUESTIONS, before, after):
        ratio = table.at_most(crowded.bytes / alone.bytes, 1.5, " times the bytes")
        print(f"  {command:<44}{crowded!s:<28}before: {alone!s:<28}{ratio}")
    print(f"  {'check deploy/web, with a false count':<44}{fault!s:<28}found, by reading all")
