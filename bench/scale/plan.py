"""Decides what runs where."""

from __future__ import annotations

import random
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


Object = dict[str, Any]

BORN = 1764547200  # 2025-12-01T00:00:00Z. Everything happens in the three weeks that follow.
DAY = 86400
NOW = "2026-01-01T00:00:00Z"
LAST_RUN = 1766200620  # 2025-12-20T03:17:00Z, when every CronJob was last due.
TROUBLES = ("probe", "probe", "crash", "pull")
REPLICAS = {1: 20, 2: 25, 3: 20, 5: 12, 10: 10, 25: 7, 60: 4, 150: 1.6, 450: 0.4}  # Size: weight.
rng = random.Random()


@dataclass
class Node:
    name: str
    ip: str
    subnet: str
    zone: str
    pods: int = 0
    volumes: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Pod:
    name: str
    uid: str
    node: Node
    ip: str
    started: int
    trouble: str  # One of TROUBLES, or none.

    @property
    def ready(self) -> bool:
        return not self.trouble

    @property
    def volume(self) -> str:
        """That of its claim, if it is a StatefulSet's."""
        return f"pvc-{self.uid}"


@dataclass
class Workload:
    kind: str
    namespace: str
    name: str
    uid: str
    hash: str
    revision_uid: str  # Of its current ReplicaSet or ControllerRevision, or its last Job.
    service_uid: str
    containers: int
    started: int
    pods: list[Pod] = field(default_factory=list)
    ready: int = 0  # What its status says, which --plant falsifies.
    budgeted: bool = False  # It has a PodDisruptionBudget.
    stuck: bool = False  # Its pods say Ready=False, whatever their containers say.

    @property
    def labels(self) -> Object:
        return {"app": self.name}

    @property
    def revision(self) -> str:
        return f"{self.name}-{self.hash}"

    @property
    def served(self) -> bool:
        """Whether it has a Service."""
        return self.kind not in ("DaemonSet", "CronJob")


def new_uid() -> str:
    return str(uuid.UUID(int=rng.getrandbits(128), version=4))


def suffix(length: int = 5, alphabet: str = "bcdfghjklmnpqrstvwxz2456789") -> str:
    return "".join(rng.choices(alphabet, k=length))


def stamp(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


class Plan:
    """What runs where. A share of the pods fail their probe, crash, or cannot pull an image."""

    def __init__(self, nodes: int, unwell: float = 0.01) -> None:
        self.unwell = unwell
        self.nodes = [
            Node(
                f"node-{i:05}",
                f"10.0.{i // 250}.{i % 250 + 1}",
                f"10.{128 + i // 256}.{i % 256}",
                f"zone-{i % 3}",
            )
            for i in range(nodes)
        ]
        self.workloads: list[Workload] = []

    def add(self, kind: str, namespace: str, name: str, hosts: list[Node]) -> Workload:
        w = Workload(
            kind,
            namespace,
            name,
            new_uid(),
            suffix(10, "456789bcdf"),
            new_uid(),
            new_uid(),
            rng.choices([1, 2, 3], [75, 20, 5])[0],
            BORN + DAY + rng.randrange(19 * DAY),
        )
        if kind == "CronJob":
            w.hash, w.started = str(LAST_RUN // 60), LAST_RUN
        stem = w.revision if kind in ("Deployment", "CronJob") else name
        names: set[str] = set()
        while len(names) < len(hosts):
            names.add(f"{stem}-{len(names) if kind == 'StatefulSet' else suffix()}")
        for number, (pod_name, node) in enumerate(zip(sorted(names), hosts)):
            node.pods += 1
            unwell = rng.random() < self.unwell and kind != "CronJob"
            pod = Pod(pod_name, new_uid(), node, f"{node.subnet}.{node.pods + 1}",
                      w.started + 3 * number, rng.choice(TROUBLES) if unwell else "")
            w.pods.append(pod)
            if kind == "StatefulSet":
                node.volumes.append(pod.volume)
        w.ready = sum(pod.ready for pod in w.pods)
        self.workloads.append(w)
        return w

    def plant(self, count: int, seed: int) -> list[str]:
        """Makes the ready count of some ReplicaSets wrong by one, and names them."""
        deployments = [w for w in self.workloads if w.kind == "Deployment"]
        chosen = random.Random(seed).sample(deployments, count)  # Nothing else may change.
        for w in chosen:
            w.ready += -1 if w.ready else 1
        return [f"ReplicaSet/{w.namespace}/{w.revision}" for w in chosen]


def typical(pods: int, unwell: float = 0.01) -> Plan:
    """Three DaemonSets, and namespaces of 50 workloads, mostly Deployments of 1 to 450 pods."""
    plan = Plan(pods // 30, unwell)
    for name in ("cni", "logs", "metrics"):
        pods -= len(plan.add("DaemonSet", "kube-system", name, plan.nodes).pods)
    while pods:
        number = len(plan.workloads)
        size = rng.choices(list(REPLICAS), list(REPLICAS.values()))[0]
        if number % 25 == 4:
            kind, stem, size = "StatefulSet", "db", 3
        elif number % 25 == 5:
            kind, stem, size = "CronJob", "report", 1
        else:
            kind, stem = ("CloneSet", "clone") if number % 50 == 6 else ("Deployment", "web")
        hosts = rng.choices(plan.nodes, k=min(size, pods))
        pods -= len(plan.add(kind, f"team-{number // 50:03}", f"{stem}-{number:05}", hosts).pods)
    plan.workloads.sort(key=lambda w: (w.namespace, w.name))
    return plan


def one_namespace(pods: int) -> Plan:
    """A Service and a PodDisruptionBudget for every 30 pods, all in one namespace."""
    plan = Plan(pods // 30)
    for number in range(pods // 30):
        plan.add(
            "Deployment", "all", f"web-{number:05}", rng.choices(plan.nodes, k=30)
        ).budgeted = True
    return plan


def daemon_sets(pods: int) -> Plan:
    """100 DaemonSets on every node."""
    plan = Plan(pods // 100)
    for number in range(100):
        plan.add("DaemonSet", "kube-system", f"agent-{number:02}", plan.nodes)
    return plan


def one_service(pods: int) -> Plan:
    plan = Plan(pods // 30)
    plan.add("Deployment", "all", "web", rng.choices(plan.nodes, k=pods))
    return plan


def all_wrong(pods: int) -> Plan:
    """Every pod is stuck at Ready=False, and every workload counts more pods than it has."""
    plan = typical(pods, unwell=0)
    for w in plan.workloads:
        if w.kind != "CronJob":
            w.stuck, w.ready = True, len(w.pods) + 1
    return plan


SHAPES: dict[str, Callable[[int], Plan]] = {
    "typical": typical,
    "unwell": lambda pods: typical(pods, unwell=0.05),
    "one-namespace": one_namespace,
    "daemon-sets": daemon_sets,
    "one-service": one_service,
    "all-wrong": all_wrong,
}
